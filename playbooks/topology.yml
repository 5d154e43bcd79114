---
# One of the fleet's hosts stands in for the controller, because --limit would skip a play on localhost.
- name: Work out the topology
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  tasks:
    - name: Fetch the state folder # noqa: run-once[task]
      rackwise.fleet.fetch_state:
        fleet_wide: true
      run_once: true
      delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"

    - name: Propose placements, topology labels and a Slurm layout # noqa: run-once[task]
      rackwise.fleet.plan_topology:
      run_once: true
      register: __rackwise_topology

    - name: Save the state folder # noqa: run-once[task]
      rackwise.fleet.save_state:
      run_once: true
      delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"

    - name: Publish the counts # noqa: run-once[task]
      ansible.builtin.set_stats:
        data: "{{ __rackwise_topology.stats }}"
      run_once: true

    - name: Summary # noqa: run-once[task]
      rackwise.fleet.show_summary:
      run_once: true
      when: not __rackwise_summary_follows | default(false)
