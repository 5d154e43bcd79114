---
- name: Fetch the state folder # noqa: run-once[task]
  rackwise.fleet.fetch_state:
  run_once: true
  delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"
  register: __rackwise_fetch

- name: Write the labels to features.d
  rackwise.fleet.publish_features:
