---
- name: Describe the fleet
  ansible.builtin.import_playbook: discover.yml
  vars:
    __rackwise_fleet_work_follows: true

- name: Work out the topology
  ansible.builtin.import_playbook: topology.yml
  vars:
    __rackwise_summary_follows: true

- name: Apply the roles that are enabled
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  # A play's keywords can't see inventory variables, except through a host.
  serial: "{{ rackwise_serial | default(hostvars['localhost']['rackwise_serial']) | default(200) }}"
  tasks:
    # The labeler comes first, so that the features role finds out whose file it is.
    - name: Install the labeler
      ansible.builtin.include_role:
        name: rackwise.fleet.labeler
      when:
        - rackwise_labeler_enabled | default(false) | bool
        - __rackwise_discovery is reachable

    - name: Label through features.d
      ansible.builtin.include_role:
        name: rackwise.fleet.features
      when:
        - rackwise_features_enabled | default(false) | bool
        - __rackwise_discovery is reachable

    - name: Install the health checks
      ansible.builtin.include_role:
        name: rackwise.fleet.health_checks
      when:
        - rackwise_health_checks_enabled | default(false) | bool
        - __rackwise_discovery is reachable

    - name: Configure Slurm's controller
      ansible.builtin.include_role:
        name: rackwise.fleet.slurm
      when: rackwise_slurm_enabled | default(false) | bool

- name: Check health, publish to Kubernetes, and sum up
  hosts: "{{ target | default('all') }}"
  gather_facts: false
  tasks:
    - name: Finish
      block:
        - name: Run the health checks and keep the verdicts
          rackwise.fleet.record_health:
          register: __rackwise_health
          ignore_unreachable: true

        - name: Label the Nodes of the hosts that have it enabled # noqa: run-once[task]
          rackwise.fleet.publish_kubernetes:
          run_once: true
          vars:
            __rackwise_only_enabled: true
      always:
        - name: Summary # noqa: run-once[task]
          rackwise.fleet.show_summary:
          run_once: true

        - name: Report
          block:
            - name: Write the report # noqa: run-once[task]
              rackwise.fleet.write_report:
              run_once: true
              register: __rackwise_report

            - name: Publish the counts # noqa: run-once[task]
              ansible.builtin.set_stats:
                data: "{{ __rackwise_report.stats }}"
              run_once: true
          always:
            - name: Save the state folder # noqa: run-once[task]
              rackwise.fleet.save_state:
              run_once: true
              delegate_to: "{{ rackwise_state_host | default(inventory_hostname, true) }}"
