---
- name: Fetch the state folder
  rackwise.fleet.fetch_state:
  run_once: true
  delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"
  register: __rackwise_fetch

- name: Write the labels to features.d
  rackwise.fleet.publish_features:
  when: ansible_connection | default('') is not rackwise.fleet.network_connection
