---
- name: Describe the fleet
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  any_errors_fatal: false
  tags: discover
  tasks:
    - name: Check the variables
      rackwise.fleet.check_variables:
      run_once: true
      delegate_to: localhost

    - name: Fetch the state folder
      rackwise.fleet.fetch_state:
      run_once: true
      delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"

    - name: Discover
      ansible.builtin.import_tasks: tasks/discover.yml
