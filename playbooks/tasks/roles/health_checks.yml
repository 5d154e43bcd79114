---
- name: Install the health checks
  ansible.builtin.import_role:
    name: rackwise.fleet.health_checks
    rolespec_validate: false  # the run has checked its variables
  tags: health
  ignore_unreachable: true  # or a batch that is one dead rack would end the run
