---
- name: Prepare
  hosts: booted
  gather_facts: false
  tasks:
    - name: Start a Slurm controller, and list the fresh host's files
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
            NodeName=worn NodeAddr=127.0.0.1 CPUs=1
            PartitionName=all Nodes=ALL Default=YES
            END
            systemctl start slurmctld
            timeout 90 sh -c 'until scontrol ping; do sleep 0.2; done'
            mkdir -p /etc/kubernetes/node-feature-discovery/features.d
            find /etc /usr/local | sort >/root/fresh
      changed_when: true

- name: Apply every role of a node
  ansible.builtin.import_playbook: rackwise.fleet.site

- name: Drain
  hosts: booted
  gather_facts: false
  tasks:
    - name: Run Slurm's program
      ansible.builtin.command: env SLURMD_NODENAME=worn /usr/local/libexec/rackwise/slurm-health-check
      changed_when: true
