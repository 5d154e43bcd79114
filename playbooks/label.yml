---
- name: Prepare to label the fleet
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  any_errors_fatal: false
  tags: labels
  tasks:
    - name: Check the variables
      rackwise.fleet.check_variables:
      run_once: true
      delegate_to: localhost

    - name: Fetch the state folder
      rackwise.fleet.fetch_state:
      run_once: true
      delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"

- name: Label the fleet
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  any_errors_fatal: false
  # A play's keywords can't see inventory variables, except through a host.
  serial: "{{ rackwise_serial | default(hostvars.localhost.rackwise_serial) | default(200) | string | from_yaml }}"
  tasks:
    - name: Label the nodes
      ansible.builtin.import_tasks: tasks/roles/features.yml
