---
- name: Start, watch or end each host's tests
  rackwise.fleet.run_tests:
  when: ansible_connection | default('') is not rackwise.fleet.network_connection
  ignore_unreachable: true

- name: Plan the next turn
  rackwise.fleet.plan_tests:
  run_once: true
  delegate_to: localhost
  register: __rackwise_tests
