---
- name: Fetch the state folder
  rackwise.fleet.fetch_state:
    fleet_wide: true
  run_once: true
  delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"
  register: __rackwise_fetch

- name: Apply the role
  block:
    - name: Publish labels and topology through the Kubernetes API
      rackwise.fleet.publish_kubernetes:
      run_once: true
      delegate_to: localhost
  always:
    - name: Save the state folder
      rackwise.fleet.save_state:
      run_once: true
      delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"
