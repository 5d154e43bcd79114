---
- name: Fetch the state folder # noqa: run-once[task]
  rackwise.fleet.fetch_state:
    fleet_wide: true
  run_once: true
  delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"
  register: __rackwise_fetch

- name: Apply the role
  block:
    - name: Publish labels and topology through the Kubernetes API # noqa: run-once[task]
      rackwise.fleet.publish_kubernetes:
      run_once: true
  always:
    - name: Save the state folder # noqa: run-once[task]
      rackwise.fleet.save_state:
      run_once: true
      delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"
