---
- name: Start from the release
  ansible.builtin.import_playbook: ../shared/release.yml
  vars:
    lab_role: labeler

- name: Upgrade
  hosts: booted
  gather_facts: false
  tasks:
    - name: Mark the program, which may be the same as the checkout's
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            echo earlier >>/usr/local/bin/rackwise
            systemctl show -p MainPID rackwise-labeler >/root/pid
      changed_when: false

    - name: Make a machine whose driver version only a live tool knows
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            cp -a /machine/current/ '/opt/a 100% $machine'
            rm -r /opt/a*/{commands,sys/class/rebellions}
            mknod /dev/rbln0 c 1 5
            cat >/usr/bin/rbln-smi <<END
            #!/bin/sh -e
            head -c 1 /proc/cpuinfo /sys/devices/system/cpu/online - <>/dev/rbln0 >/tmp/scratch
            echo '{"KMD_version": "9.8.7", "devices": []}'
            END
            chmod +x /usr/bin/rbln-smi
      changed_when: true

    - name: Apply the role with other settings
      ansible.builtin.include_role:
        name: rackwise.fleet.labeler
      vars:
        rackwise_label_sets: [rbln]
        rackwise_root: /opt/a 100% $machine

    - name: The new program runs, with the new settings
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            test "$(tail -c 8 /usr/local/bin/rackwise | grep -ac earlier)" = 0
            test "$(systemctl show -p MainPID rackwise-labeler)" != "$(cat /root/pid)"
            cd /etc/kubernetes/node-feature-discovery/features.d
            grep -x rebellions.ai/driver-version.full=9.8.7 00-rackwise-node
            test "$(grep -cv ^rebellions.ai/ 00-rackwise-node)" = 1
      changed_when: false
