---
# The fleet-wide steps run once, after every host has had its turn, which only the linear strategy ensures.
# Some hosts are always down, so no host's failure may end the run for the others.
- name: Describe the fleet
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  any_errors_fatal: false
  vars:
    __rackwise_in_site: true
  tasks:
    - name: Check the variables
      rackwise.fleet.check_variables:
      run_once: true
      delegate_to: localhost
      tags: always

    - name: Fetch the state folder
      rackwise.fleet.fetch_state:
        fleet_wide: true
      run_once: true
      delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"
      tags: always

    - name: Discover
      ansible.builtin.import_tasks: tasks/discover.yml
      tags: discover

    - name: Offer the tags that --list-tags can't find
      ansible.builtin.assert:
        that: true
        quiet: true
      run_once: true
      delegate_to: localhost
      tags: [never, labels, slurm, report]

- name: Work out the topology
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  any_errors_fatal: false
  vars:
    __rackwise_in_site: true
  tasks:
    - name: Place the hosts
      ansible.builtin.import_tasks: tasks/topology.yml
      tags: topology

- name: Apply the roles that are enabled
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  any_errors_fatal: false
  # A play's keywords can't see inventory variables, except through a host.
  serial: "{{ rackwise_serial | default(hostvars.localhost.rackwise_serial) | default(200) | string | from_yaml }}"
  vars:
    __rackwise_in_site: true
  tasks:
    - name: Apply the roles
      ansible.builtin.include_tasks: tasks/roles/{{ __rackwise_role }}.yml
      loop: "{{ query('rackwise.fleet.enabled_roles') }}"
      loop_control:
        loop_var: __rackwise_role
        index_var: __rackwise_order  # without it, Ansible may run a host's roles in another host's order
      tags: always

- name: Check health, publish to Kubernetes, and sum up
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  any_errors_fatal: false
  vars:
    __rackwise_in_site: true
  tasks:
    - name: Finish
      block:
        - name: Run the health checks and keep the verdicts
          rackwise.fleet.record_health:
          when: ansible_connection | default('') is not rackwise.fleet.network_connection
          ignore_unreachable: true
          tags: health

        - name: Label the Nodes of the hosts that have it enabled
          rackwise.fleet.publish_kubernetes:
          run_once: true
          delegate_to: localhost
          tags: kubernetes
      always:
        - name: Report
          block:
            - name: Ask Slurm what the nodes are doing
              rackwise.fleet.read_slurm:
              run_once: true
              delegate_to: "{{ rackwise_slurm_controller | default('localhost', true) }}"
              ignore_unreachable: true
              tags: report

            - name: Write the report
              rackwise.fleet.write_report:
              run_once: true
              delegate_to: localhost
              register: __rackwise_report
              tags: report

            - name: Publish the counts
              ansible.builtin.set_stats:
                data: "{{ __rackwise_report.stats | default({}) }}"
              run_once: true
              delegate_to: localhost
              tags: report
          always:
            - name: Sum up
              tags: always
              block:
                - name: Save the state folder
                  rackwise.fleet.save_state:
                  run_once: true
                  delegate_to: "{{ rackwise_state_host | default('localhost', true) }}"
              always:
                - name: Summary
                  rackwise.fleet.show_summary:
                  run_once: true
                  delegate_to: localhost
