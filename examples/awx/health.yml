---
- name: Run the health playbook
  ansible.builtin.import_playbook: rackwise.fleet.health
