---
- name: Check the fleet's health
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  tasks:
    - name: Check the variables # noqa: run-once[task]
      rackwise.fleet.check_variables:
      run_once: true

    - name: Check the nodes
      block:
        - name: Run the checks and keep the verdicts
          rackwise.fleet.record_health:
          register: __rackwise_health
          ignore_unreachable: true
      always:
        - name: Sick nodes # noqa: run-once[task]
          rackwise.fleet.list_sick_nodes:
          run_once: true
