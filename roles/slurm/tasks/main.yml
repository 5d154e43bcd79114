---
# Each Slurm controller fetches and saves for itself: there are few, and the role is often called under a condition.
- name: Fetch the state folder
  rackwise.fleet.fetch_state:
    fleet_wide: true
  delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"
  register: __rackwise_fetch

- name: Apply the role
  block:
    - name: Install the topology and the node lines
      rackwise.fleet.install_topology:
      # A primary and its backup may share the files.
      throttle: 1
  always:
    - name: Save the state folder
      rackwise.fleet.save_state:
      delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"
