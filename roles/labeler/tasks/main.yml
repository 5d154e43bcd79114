---
- name: Install or remove the labeler
  rackwise.fleet.install_labeler:
  when: ansible_connection | default('') is not rackwise.fleet.network_connection
