---
- name: Fetch the state folder
  rackwise.fleet.fetch_state:
    fleet_wide: true  # NPD's Helm values serve every host
    records: play
  run_once: true
  delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"
  register: __rackwise_fetch

- name: Apply the role
  block:
    - name: Install or remove the health checks
      rackwise.fleet.install_health_checks:
      when: ansible_connection | default('') is not rackwise.fleet.network_connection
  always:
    - name: Save the state folder
      rackwise.fleet.save_state:
      run_once: true
      delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"
