---
- name: Verify
  hosts: booted
  gather_facts: false
  tasks:
    - name: Record the health before any fault
      rackwise.fleet.record_health:

    - name: The timer makes passes, and NPD finds the node healthy
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            await() { timeout 90 sh -c "until $1; do sleep 0.5; done"; }

            await 'grep -x 0 /run/npd/NpuCount && grep NpuCount /var/lib/metrics/rackwise.prom'
            await 'test $(journalctl -u rackwise-health.service | grep -c Finished) -ge 2'
            systemd-analyze verify rackwise-health.timer rackwise-health.service
            test -z "$(find /etc/rackwise /usr/local/libexec/rackwise /var/lib/rackwise -perm /022 -o ! -user root)"
            test ! -e /etc/rackwise/npd/rackwise-GpuXid.json
            test -z "$(find /usr/local -name log-counter)"
            await 'grep -x 0 /run/npd/HomeWritable'
            touch /run/spoilt
      changed_when: false

    - name: Lose half of the NPUs
      ansible.builtin.import_tasks: ../shared/tasks/hardware.yml
      vars:
        lab_model: rebel

    - name: NPD sees the faults, which are no failure of the service, and the site's check recovers
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            await() { timeout 90 sh -c "until $1; do sleep 0.5; done"; }

            await 'grep -x 1 /run/npd/NpuCount'
            systemctl start rackwise-health.service
            test "$(systemctl show --value -p Result rackwise-health.service)" = success

            await 'grep -x 1 /run/npd/HomeWritable'
            rackwise check --npd HomeWritable | grep -F '/home is spoilt'
            rm /run/spoilt /run/passed-in
            # Without cached verdicts the service makes the round itself, unless NPD is quicker.
            await 'rm -f /var/lib/rackwise/health/verdicts.json; systemctl start rackwise-health.service
              grep rackwise-health.service /run/passed-in'
            await 'grep -x 0 /run/npd/HomeWritable'
      changed_when: false

    - name: Record the health again
      rackwise.fleet.record_health:

    - name: The history has the fault that stands, and the one that came and went
      ansible.builtin.assert:
        that:
          - faults | selectattr('end', 'none') | map(attribute='check') | select('eq', 'NpuCount') | list | length == 1
          - faults | rejectattr('end', 'none') | map(attribute='check') | list == ['HomeWritable']
      vars:
        history: "{{ rackwise_state_dir }}/hosts/{{ inventory_hostname }}/faults.json"
        faults: "{{ (lookup('file', history) | from_json).faults }}"

- name: Verify Slurm's program
  hosts: bare
  gather_facts: false
  tasks:
    - name: It drains the node, with no environment but the node's name
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            env -i SLURMD_NODENAME=bare /usr/local/libexec/rackwise/slurm-health-check
            scontrol show node bare | grep Reason=.*NpuCount
      changed_when: true

- name: Verify the existing NPD
  hosts: watched
  gather_facts: false
  tasks:
    - name: It keeps its own flag and monitor
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            tr '\0' '\n' <"/proc/$(systemctl show --value -p MainPID node-problem-detector)/cmdline" >/root/words
            grep -x -e --v=2 /root/words
            grep -x -e --config.custom-plugin-monitor=/etc/theirs.json /root/words
      changed_when: false
