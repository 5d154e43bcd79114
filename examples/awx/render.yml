---
- name: Run the topology playbook
  ansible.builtin.import_playbook: rackwise.fleet.topology

- name: Run the report playbook
  ansible.builtin.import_playbook: rackwise.fleet.report
