---
- name: Run the discover playbook
  ansible.builtin.import_playbook: rackwise.fleet.discover
