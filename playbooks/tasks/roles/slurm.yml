---
- name: Configure Slurm's controller
  ansible.builtin.import_role:
    name: rackwise.fleet.slurm
    rolespec_validate: false  # the run has checked its variables
  tags: slurm
