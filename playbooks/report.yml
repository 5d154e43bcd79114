---
# One of the fleet's hosts stands in for the controller, because --limit would skip a play on localhost.
- name: Report on the fleet
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  tasks:
    - name: Write the report # noqa: run-once[task]
      rackwise.fleet.write_report:
      run_once: true
