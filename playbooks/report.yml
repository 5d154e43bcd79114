---
# One of the fleet's hosts stands in for the controller, because --limit would skip a play on localhost.
- name: Report on the fleet
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  tasks:
    - name: Fetch the state folder # noqa: run-once[task]
      rackwise.fleet.fetch_state:
        fleet_wide: true
      run_once: true
      delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"

    - name: Write the report # noqa: run-once[task]
      rackwise.fleet.write_report:
      run_once: true
      register: __rackwise_report

    - name: Save the state folder # noqa: run-once[task]
      rackwise.fleet.save_state:
      run_once: true
      delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"

    - name: Publish the counts # noqa: run-once[task]
      ansible.builtin.set_stats:
        data: "{{ __rackwise_report.stats }}"
      run_once: true
