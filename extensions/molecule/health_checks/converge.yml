---
- name: Converge
  hosts: booted
  gather_facts: false
  tasks:
    - name: Apply the role
      ansible.builtin.include_role:
        name: rackwise.fleet.health_checks
