---
- name: Start from the release
  ansible.builtin.import_playbook: ../shared/release.yml
  vars:
    lab_role: health_checks

- name: Drain, for the removal to undo
  hosts: bare
  gather_facts: false
  tasks:
    - name: Run Slurm's program
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            env -i SLURMD_NODENAME=bare /usr/local/libexec/rackwise/slurm-health-check
            scontrol show node bare | grep Reason=.*NpuCount
      changed_when: true

- name: Upgrade to the checkout
  ansible.builtin.import_playbook: converge.yml

- name: Repair and move
  hosts: booted
  gather_facts: false
  tasks:
    - name: Stand in for another program, and for a careless hand
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            echo earlier >>/usr/local/bin/rackwise
            chmod 777 /etc/rackwise /usr/local/libexec/rackwise/slurm-health-check
            systemctl show -p MainPID rackwise-npd node-problem-detector >/root/pids
      changed_when: true

    - name: Apply the role with another textfile, and without the archive
      ansible.builtin.include_role:
        name: rackwise.fleet.health_checks
      vars:
        rackwise_health_textfile: /var/lib/metrics/moved.prom
        rackwise_health_npd_archive: /nowhere/npd.tar.gz

    - name: All is repaired and moved, and NPD was not restarted
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            await() { timeout 90 sh -c "until $1; do sleep 0.5; done"; }

            test "$(tail -c 8 /usr/local/bin/rackwise | grep -ac earlier)" = 0
            test -z "$(find /etc/rackwise /usr/local/libexec/rackwise -perm /022)"
            await 'test -e /var/lib/metrics/moved.prom'
            test ! -e /var/lib/metrics/rackwise.prom
            systemctl show -p MainPID rackwise-npd node-problem-detector | diff /root/pids -
      changed_when: false

    - name: Stand in for a run that was cut short before the restart
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            sed -i 's/"running": "[0-9a-f]*"/"running": null/' /var/lib/rackwise/installed/health_checks.npd.json
      changed_when: true

    - name: Apply the role again
      ansible.builtin.include_role:
        name: rackwise.fleet.health_checks

    - name: NPD was restarted
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            test "$(systemctl show -p MainPID rackwise-npd node-problem-detector)" != "$(cat /root/pids)"
      changed_when: false

- name: Meet an API server that refuses NPD
  hosts: bare
  gather_facts: false
  tasks:
    - name: Spoil the credentials of the NPD that has settled
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            sed -i s/good/revoked/ /root/kubeconfig
            systemctl restart rackwise-npd
            timeout 90 sh -c 'until journalctl -u rackwise-npd | grep Unauthorized; do sleep 0.2; done'
      changed_when: true

    - name: Change no variable
      block:
        - name: Apply the role
          ansible.builtin.include_role:
            name: rackwise.fleet.health_checks

        - name: It must not succeed
          ansible.builtin.fail:
      rescue:
        - name: The error has NPD's reason
          ansible.builtin.assert:
            that: "'failed to update node conditions: Unauthorized' in ansible_failed_result.msg"

    - name: Mend the credentials, for the next play to find
      ansible.builtin.command:
        argv: [sed, -i, s/revoked/good/, /root/kubeconfig]
      changed_when: true

- name: Change the release
  hosts: bare
  gather_facts: false
  tasks:
    - name: Serve another archive on the loopback
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            await() { timeout 90 sh -c "until $1; do sleep 0.5; done"; }

            mkdir -p /root/served/bin && cd /root/served
            { cat /usr/local/libexec/rackwise/node-problem-detector; echo '# newer'; } >bin/node-problem-detector
            tar -czf npd.tar.gz ./bin
            systemd-run --unit=served --same-dir python3 -m http.server --bind 127.0.0.1 8000 >&2
            await 'bash --norc -c "</dev/tcp/127.0.0.1/8000"'
            sha512sum npd.tar.gz | cut -c -128
      register: served
      changed_when: true

    - name: Install it, and enforce other checks
      ansible.builtin.include_role:
        name: rackwise.fleet.health_checks
      vars:
        rackwise_health_npd_archive: http://127.0.0.1:8000/npd.tar.gz
        rackwise_health_npd_checksum: sha512:{{ served.stdout }}
        rackwise_health_checks: {NpuCount: enforcing, NpuBus: enforcing, GpuEcc: report-only}

    - name: The new release runs the new monitors
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            await() { timeout 90 sh -c "until $1; do sleep 0.5; done"; }

            grep -x '# newer' /usr/local/libexec/rackwise/node-problem-detector
            await 'test -e /run/npd/NpuBus'
            test ! -e /etc/rackwise/npd/rackwise-GpuEcc.json
      changed_when: false

- name: Meet an NPD that refuses our monitors
  hosts: watched
  gather_facts: false
  tasks:
    - name: Make it refuse them
      ansible.builtin.file:
        path: /run/refuse-monitors
        state: touch
        mode: "0644"

    - name: Change the monitors
      block:
        - name: Apply the role
          ansible.builtin.include_role:
            name: rackwise.fleet.health_checks
          vars:
            rackwise_health_interval: 11

        - name: It must not succeed
          ansible.builtin.fail:
      rescue:
        - name: The error names the cause
          ansible.builtin.assert:
            that: "'does not stay up' in ansible_failed_result.msg"

    - name: It runs again, as it did before the role
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            systemctl is-active node-problem-detector
            test ! -e /etc/systemd/system/node-problem-detector.service.d
            rm /run/refuse-monitors
      changed_when: true

    - name: Add the monitors again
      ansible.builtin.include_role:
        name: rackwise.fleet.health_checks
