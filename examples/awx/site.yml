---
- name: Run the site playbook
  ansible.builtin.import_playbook: rackwise.fleet.site
