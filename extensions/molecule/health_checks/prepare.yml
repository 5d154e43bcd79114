---
- name: Prepare a host without NPD
  hosts: bare
  gather_facts: false
  tasks:
    - name: Make a synthetic release archive
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            cd "{{ lab_folder }}"
            install -D "{{ playbook_dir }}/synthetic_npd.py" bin/node-problem-detector
            touch bin/log-counter
            tar -czf npd.tar.gz bin
            sha256sum npd.tar.gz | cut -c -64 >npd.sha256
      delegate_to: localhost
      changed_when: true

    - name: Give NPD its credentials
      ansible.builtin.copy:
        dest: "{{ rackwise_health_npd_kubeconfig }}"
        mode: "0600"
        content: |
          {"clusters": [{"cluster": {"server": "https://127.0.0.1:6443"}}], "users": [{"user": {"token": "good"}}]}

    - name: Start a Slurm controller
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            cat >/etc/slurm/slurm.conf <<END
            ClusterName=lab
            SlurmctldHost=localhost(127.0.0.1)
            SlurmUser=slurm
            AuthType=auth/none
            CredType=cred/none
            StateSaveLocation=/var/lib/slurm/slurmctld
            SlurmdTimeout=0
            NodeName=bare,other NodeAddr=127.0.0.1 CPUs=1
            PartitionName=all Nodes=ALL Default=YES
            END
            systemctl start slurmctld
            timeout 90 sh -c 'until scontrol ping; do sleep 0.2; done'
            find /etc /usr/local | sort >/root/fresh
      changed_when: true

- name: Prepare a host with an NPD of its own
  hosts: watched
  gather_facts: false
  tasks:
    - name: Copy the synthetic NPD
      ansible.builtin.copy:
        src: synthetic_npd.py
        dest: /usr/bin/node-problem-detector
        mode: "0755"

    - name: Start it with a flag and a monitor of its own
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            echo '{"rules": [{"condition": "Theirs", "path": "/bin/true", "args": []}]}' >/etc/theirs.json
            cat >/etc/systemd/system/node-problem-detector.service <<'END'
            [Service]
            Environment=FLAGS=--v=2
            ExecStart=/usr/bin/node-problem-detector $FLAGS \
              --config.custom-plugin-monitor=/etc/theirs.json
            END
            systemctl start node-problem-detector
            find /etc /usr/local | sort >/root/fresh
      changed_when: true
