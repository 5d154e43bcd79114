---
- name: Verify
  hosts: booted
  gather_facts: false
  tasks:
    - name: Nothing is left, and the node is still drained
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            find /etc /usr/local | sort | diff /root/fresh -
            test ! -e /var/lib/rackwise
            test -z "$(systemctl list-units --all --no-legend "rackwise*")"
            scontrol show node worn | grep State=.*DRAIN
            scontrol show node worn | grep Reason=.*NpuCount
      changed_when: false

    - name: The record is archived
      ansible.builtin.assert:
        that:
          - (rackwise_state_dir ~ '/retired/worn') is directory
          - (rackwise_state_dir ~ '/hosts/worn') is not exists
