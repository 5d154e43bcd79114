---
- name: Prepare to label the fleet
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  tasks:
    - name: Check the variables # noqa: run-once[task]
      rackwise.fleet.check_variables:
      run_once: true

    - name: Fetch the state folder # noqa: run-once[task]
      rackwise.fleet.fetch_state:
      run_once: true
      delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"

- name: Label the fleet
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  # A play's keywords can't see inventory variables, except through a host.
  serial: "{{ rackwise_serial | default(hostvars['localhost']['rackwise_serial']) | default(200) }}"
  # Otherwise a batch that is one dead rack would end the run.
  ignore_unreachable: true
  roles:
    - rackwise.fleet.features
