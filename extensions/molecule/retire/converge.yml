---
- name: Converge
  ansible.builtin.import_playbook: rackwise.fleet.retire
  vars:
    target: worn
