---
- name: Change a variable
  hosts: deleted
  gather_facts: false
  tasks:
    - name: Expect twice the NPUs that it has
      ansible.builtin.set_fact:
        rackwise_expect: {npu: {count: 8}}
        rackwise_health_checks: {NpuCount: enforcing}

- name: Converge
  ansible.builtin.import_playbook: rackwise.fleet.site
