---
- name: Verify that one run has mended everything
  hosts: booted
  gather_facts: false
  tasks:
    - name: The units and the label files are as they should be
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            systemctl is-active rackwise-health.timer
            systemctl is-enabled rackwise-health.timer
            grep -x OnUnitActiveSec=3600 /etc/systemd/system/rackwise-health.timer
            cd {{ lab_features }}
            grep -x example.org/owner=physics rackwise-site
            if [[ {{ inventory_hostname }} = refitted* ]]; then
              grep -x nvidia.com/gpu.count=8 00-rackwise-node
              test "$(grep -c rebellions.ai/npu.count 00-rackwise-node)" = 0
            else
              grep -x rebellions.ai/npu.count=4 00-rackwise-node
              systemctl is-active rackwise-labeler.service
              test "$(systemctl show --value -p Nice rackwise-labeler.service)" = 10
            fi
            journalctl --quiet --lines=0 --cursor-file=/root/cursor
      changed_when: false

    - name: The changed variable has reached the node, and its verdict the control node
      ansible.builtin.command: /usr/local/bin/rackwise check --npd NpuCount
      register: lab_check
      changed_when: false
      failed_when: >-
        lab_check.rc != 1
        or lookup('rackwise.fleet.records', 'verdicts', host=inventory_hostname).NpuCount.status != 'fault'
      when: inventory_hostname == 'deleted'

- name: Run again
  ansible.builtin.import_playbook: converge.yml

- name: Verify that the hosts are settled
  hosts: booted
  gather_facts: false
  tasks:
    - name: The node's log shows one module of ours
      ansible.builtin.command: journalctl --quiet --cursor-file=/root/cursor
      register: lab_log
      changed_when: false
      failed_when: lab_log.stdout | regex_findall('ansible-rackwise[.]fleet[.](\\w+)\\[') != ['node_visit']
