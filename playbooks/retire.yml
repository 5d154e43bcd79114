---
# target may name hosts that have left the inventory, so any host stands in for the control node.
- name: Prepare to retire hosts
  hosts: all,localhost
  gather_facts: false
  strategy: ansible.builtin.linear
  any_errors_fatal: false
  tasks:
    - name: Fetch the state folder
      rackwise.fleet.fetch_state:
        fleet_wide: true
      run_once: true
      delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"

    - name: Check the names
      rackwise.fleet.plan_retirement:
      run_once: true
      delegate_to: localhost
      register: __rackwise_retirement

    - name: Choose those that are in the inventory
      ansible.builtin.add_host:
        name: "{{ item }}"
        groups: __rackwise_retiring
      run_once: true
      delegate_to: localhost
      loop: "{{ __rackwise_retirement.listed }}"
      changed_when: false

- name: Clear the nodes
  hosts: "{{ '__rackwise_retiring' if '__rackwise_retiring' in groups else '!all' }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  any_errors_fatal: false
  tasks:
    - name: Remove our files and units
      rackwise.fleet.clear_node:
      when: ansible_connection | default('') is not rackwise.fleet.network_connection
      # The last step says what is left, once it has done the rest.
      ignore_unreachable: true
      ignore_errors: true  # noqa: ignore-errors

- name: Retire the hosts
  hosts: all,localhost
  gather_facts: false
  strategy: ansible.builtin.linear
  any_errors_fatal: false
  tasks:
    - name: Finish
      block:
        - name: Clear their Kubernetes Nodes, and archive their records
          rackwise.fleet.retire_hosts:
          run_once: true
          delegate_to: localhost
      always:
        - name: Save the state folder
          rackwise.fleet.save_state:
          run_once: true
          delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"
