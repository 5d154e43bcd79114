---
# Leaves the hosts and the state folder as the last release's role makes them. A scenario gives lab_role, and in
# lab_playbooks those of its own that the release is to run. Without git's history it changes nothing.
- name: Go back to the release
  hosts: "{{ lab_hosts | default('booted') }}"
  gather_facts: false
  tasks:
    - name: Unpack it # noqa: run-once[task]
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", "{{ lab_scripts }}/../../../tests/support/release.py",
               "{{ lab_folder }}/release"]
      register: lab_unpacked
      delegate_to: localhost
      run_once: true
      changed_when: true

    - name: Say why the upgrade does not start from it # noqa: run-once[task]
      ansible.builtin.debug:
        msg: "Skipped: {{ lab_unpacked.stdout }}"
      run_once: true
      when: lab_unpacked.stdout != ''

    - name: Start again
      when: lab_unpacked.stdout == ''
      block:
        - name: Remove what the checkout installed
          ansible.builtin.include_role:
            name: rackwise.fleet.{{ lab_role }}
          vars:
            rackwise_features_state: absent
            rackwise_health_checks_state: absent
            rackwise_kubernetes_state: absent
            rackwise_labeler_state: absent
            rackwise_slurm_state: absent
            rackwise_slurm_allow_removal: true  # the file that returns has half of the nodes

        - name: Remove its state folder # noqa: run-once[task]
          ansible.builtin.file:
            path: "{{ rackwise_state_dir }}"
            state: absent
          delegate_to: localhost
          run_once: true

        # One run of Ansible can load only one version of a collection.
        - name: Apply the release's role # noqa: run-once[task]
          ansible.builtin.command:
            argv: >-
              {{ [ansible_playbook_python, '-m', 'ansible', 'playbook']
                 + ansible_inventory_sources | map('regex_replace', '^', '--inventory=') | list
                 + lab_playbooks | default(['converge.yml']) }}
            chdir: "{{ lookup('env', 'MOLECULE_SCENARIO_DIRECTORY') }}"
          environment:
            ANSIBLE_COLLECTIONS_PATH: "{{ lab_folder }}/release"
            ANSIBLE_COLLECTIONS_SCAN_SYS_PATH: "false"
          delegate_to: localhost
          run_once: true
          changed_when: true
