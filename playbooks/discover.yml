---
- name: Describe the fleet
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  tasks:
    - name: Check the variables # noqa: run-once[task]
      rackwise.fleet.check_variables:
      run_once: true

    - name: Fetch the state folder # noqa: run-once[task]
      rackwise.fleet.fetch_state:
        fleet_wide: "{{ __rackwise_fleet_work_follows | default(false) }}"
        records: play
      run_once: true
      delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"

    - name: Describe the nodes
      block:
        - name: Gather facts and keep a record
          rackwise.fleet.record_facts:
          register: __rackwise_discovery
          # Some hosts of a fleet are always down. They keep their last record, and the summary names them.
          ignore_unreachable: true
      always:
        - name: Save the state folder # noqa: run-once[task]
          rackwise.fleet.save_state:
          run_once: true
          delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"

        - name: Count the answers # noqa: run-once[task]
          rackwise.fleet.count_answers:
          run_once: true
          register: __rackwise_answers

        - name: Publish the counts # noqa: run-once[task]
          ansible.builtin.set_stats:
            data: "{{ __rackwise_answers.stats | default({}) }}"
          run_once: true
