---
- name: Install the labeler
  ansible.builtin.import_role:
    name: rackwise.fleet.labeler
    rolespec_validate: false  # the run has checked its variables
  tags: labels
  ignore_unreachable: true  # or a batch that is one dead rack would end the run
