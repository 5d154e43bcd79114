---
- name: Remove
  hosts: booted
  gather_facts: false
  tasks:
    - name: Remove the topology
      ansible.builtin.include_role:
        name: rackwise.fleet.slurm
      vars:
        rackwise_slurm_state: absent
        rackwise_slurm_allow_removal: true  # the file written by hand has half of the nodes

    - name: The file written by hand is back, and loaded
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            cmp /root/before /etc/slurm/topology.conf
            cmp /root/before /etc/slurm/topology.conf.before-rackwise
            test "$(ls -A /etc/slurm | grep topology | xargs)" = 'topology.conf topology.conf.before-rackwise'
            test "$(scontrol show topology | grep -c ^BlockName=)" = 1
      changed_when: false
