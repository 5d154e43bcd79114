---
# One of the fleet's hosts stands in for the control node, because --limit would skip a play on localhost.
- name: Work out the topology
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  any_errors_fatal: false
  tags: topology
  tasks:
    - name: Place the hosts
      ansible.builtin.import_tasks: tasks/topology.yml

    - name: Summary
      rackwise.fleet.show_summary:
      run_once: true
      delegate_to: localhost
