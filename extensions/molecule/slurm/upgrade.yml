---
- name: Start from the release
  ansible.builtin.import_playbook: ../shared/release.yml
  vars:
    lab_role: slurm

- name: Upgrade
  hosts: booted
  gather_facts: false
  tasks:
    - name: Apply the role with one more block size
      ansible.builtin.include_role:
        name: rackwise.fleet.slurm
      vars:
        rackwise_slurm_block_sizes: [4, 8]
        rackwise_slurm_adopt: false  # the release's file must count as ours

    - name: The controller runs with it
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            grep -x BlockSizes=4,8 /etc/slurm/topology.conf
            scontrol show topology | grep -F 'Nodes=n[1-8]'
      changed_when: false
