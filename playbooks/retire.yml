---
# target may name hosts that have left the inventory, so any host stands in for the controller.
- name: Prepare to retire hosts
  hosts: all,localhost
  gather_facts: false
  tasks:
    - name: Fetch the state folder # noqa: run-once[task]
      rackwise.fleet.fetch_state:
        fleet_wide: true
      run_once: true
      delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"

    - name: Check the names # noqa: run-once[task]
      rackwise.fleet.plan_retirement:
      run_once: true
      register: __rackwise_retirement

    - name: Choose those that are in the inventory # noqa: run-once[task]
      ansible.builtin.add_host:
        name: "{{ item }}"
        groups: __rackwise_retiring
      loop: "{{ __rackwise_retirement.listed }}"
      run_once: true
      changed_when: false

- name: Clear the nodes
  hosts: "{{ '__rackwise_retiring' if '__rackwise_retiring' in groups else '!all' }}"
  gather_facts: false
  tasks:
    - name: Remove our files and units
      rackwise.fleet.clear_node:
      register: __rackwise_clearing
      # The last step says what is left, once it has done the rest.
      ignore_unreachable: true
      ignore_errors: true

- name: Retire the hosts
  hosts: all,localhost
  gather_facts: false
  tasks:
    - name: Finish
      block:
        - name: Clear their Kubernetes Nodes, and archive their records # noqa: run-once[task]
          rackwise.fleet.retire_hosts:
          run_once: true
      always:
        - name: Save the state folder # noqa: run-once[task]
          rackwise.fleet.save_state:
          run_once: true
          delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"
