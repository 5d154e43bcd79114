---
- name: Fetch the state folder
  rackwise.fleet.fetch_state:
    fleet_wide: true
  run_once: true
  delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"

- name: Propose placements, topology labels and a Slurm layout
  rackwise.fleet.plan_topology:
  run_once: true
  delegate_to: localhost
  register: __rackwise_topology

- name: Save the state folder
  rackwise.fleet.save_state:
  run_once: true
  delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"

- name: Publish the counts
  ansible.builtin.set_stats:
    data: "{{ __rackwise_topology.stats | default({}) }}"
  run_once: true
  delegate_to: localhost
