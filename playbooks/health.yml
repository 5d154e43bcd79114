---
- name: Check the fleet's health
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  tasks:
    - name: Check the variables # noqa: run-once[task]
      rackwise.fleet.check_variables:
      run_once: true

    - name: Fetch the state folder # noqa: run-once[task]
      rackwise.fleet.fetch_state:
      run_once: true
      delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"

    - name: Check the nodes
      block:
        - name: Run the checks and keep the verdicts
          rackwise.fleet.record_health:
          register: __rackwise_health
          ignore_unreachable: true
      always:
        - name: Save the state folder # noqa: run-once[task]
          rackwise.fleet.save_state:
          run_once: true
          delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"

        - name: Sum up
          block:
            - name: Sick nodes # noqa: run-once[task]
              rackwise.fleet.list_sick_nodes:
              run_once: true
              register: __rackwise_sick
          always:
            - name: Publish the counts # noqa: run-once[task]
              ansible.builtin.set_stats:
                data: "{{ __rackwise_sick.stats | default({}) }}"
              run_once: true
