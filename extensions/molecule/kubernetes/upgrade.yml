---
- name: Start from the release
  ansible.builtin.import_playbook: ../shared/release.yml
  vars:
    lab_role: kubernetes
    lab_hosts: workers
    lab_playbooks: [prepare.yml, converge.yml]

- name: Upgrade
  hosts: workers
  gather_facts: false
  tasks:
    - name: Move to one scheme of keys
      ansible.builtin.include_role:
        name: rackwise.fleet.kubernetes
      vars:
        rackwise_topology_label_schemes: [topograph]

    - name: The old keys are gone
      ansible.builtin.assert:
        that:
          - lab_labels['fabric.topograph.run/tier-0'] == 'leaf1'
          - "'network.topology.nvidia.com/leaf' not in lab_labels"
