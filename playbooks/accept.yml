---
- name: Accept new hosts
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  any_errors_fatal: false
  vars:
    rackwise_health_max_age: 0
  tasks:
    - name: Check the variables, the plan and the tests
      rackwise.fleet.check_acceptance:
      run_once: true
      delegate_to: localhost

    - name: Fetch the state folder
      rackwise.fleet.fetch_state:
        fleet_wide: true
      run_once: true
      delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"

    - name: Examine the hosts
      block:
        - name: Discover
          ansible.builtin.import_tasks: tasks/discover.yml

        - name: Run the health checks
          rackwise.fleet.record_health:
          when: ansible_connection | default('') is not rackwise.fleet.network_connection
          ignore_unreachable: true

        - name: Plan the active tests
          rackwise.fleet.plan_tests:
          run_once: true
          delegate_to: localhost
          register: __rackwise_tests

        - name: Run the active tests
          ansible.builtin.include_tasks: tasks/turns.yml
          when: __rackwise_tests.turns > 0

        - name: Check what the load has done
          rackwise.fleet.record_health:
          when:
            - __rackwise_tests.tested
            - ansible_connection | default('') is not rackwise.fleet.network_connection
          ignore_unreachable: true
      always:
        - name: Sum up
          block:
            - name: Write the sheet
              rackwise.fleet.write_acceptance:
              run_once: true
              delegate_to: localhost
              register: __rackwise_sheet
          always:
            - name: Save the state folder
              rackwise.fleet.save_state:
              run_once: true
              delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"

            - name: Publish the counts
              ansible.builtin.set_stats:
                data: "{{ __rackwise_sheet.stats | default({}) }}"
              run_once: true
              delegate_to: localhost

    # Each host fails for itself, so that the recap names the right ones and later plays go on with the rest.
    - name: Refuse the hosts that did not pass
      ansible.builtin.fail:
        msg: "Its status on the acceptance sheet is {{ __rackwise_sheet.refused[inventory_hostname] }}."
      when: inventory_hostname in __rackwise_sheet.refused
