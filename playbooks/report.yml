---
# One of the fleet's hosts stands in for the control node, because --limit would skip a play on localhost.
- name: Report on the fleet
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  any_errors_fatal: false
  tags: report
  tasks:
    - name: Fetch the state folder
      rackwise.fleet.fetch_state:
        fleet_wide: true
      run_once: true
      delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"

    - name: Ask Slurm what the nodes are doing
      rackwise.fleet.read_slurm:
      run_once: true
      delegate_to: "{{ rackwise_slurm_controller | default('localhost', true) }}"
      ignore_unreachable: true

    - name: Write the report
      rackwise.fleet.write_report:
      run_once: true
      delegate_to: localhost
      register: __rackwise_report

    - name: Save the state folder
      rackwise.fleet.save_state:
      run_once: true
      delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"

    - name: Publish the counts
      ansible.builtin.set_stats:
        data: "{{ __rackwise_report.stats | default({}) }}"
      run_once: true
      delegate_to: localhost
