---
- name: Add a second user of the program
  hosts: watched
  gather_facts: false
  tasks:
    - name: Install the labeler
      ansible.builtin.include_role:
        name: rackwise.fleet.labeler

- name: Remove
  hosts: booted
  gather_facts: false
  tasks:
    - name: Remove the health checks
      ansible.builtin.include_role:
        name: rackwise.fleet.health_checks
      vars:
        rackwise_health_checks_state: absent

- name: Check the existing NPD
  hosts: watched
  gather_facts: false
  tasks:
    - name: It runs without our monitors, and the labeler keeps the program
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            systemctl is-active node-problem-detector
            grep rackwise "/proc/$(systemctl show --value -p MainPID node-problem-detector)/cmdline" && exit 1
            rackwise --version
      changed_when: false

    - name: Remove the labeler
      ansible.builtin.include_role:
        name: rackwise.fleet.labeler
      vars:
        rackwise_labeler_state: absent

- name: Check Slurm
  hosts: bare
  gather_facts: false
  tasks:
    - name: The node is resumed
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            # Slurm keeps the old reason until a slurmd answers.
            scontrol show node bare | grep " State=UNKNOWN" | grep -v DRAIN
      changed_when: false

- name: Check the files
  hosts: booted
  gather_facts: false
  tasks:
    - name: Nothing is left
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            find /etc /usr/local | sort | diff /root/fresh -
            test ! -e /var/lib/rackwise
            test ! -e /var/lib/metrics
            test -z "$(systemctl list-units --all --no-legend "rackwise*")"
      changed_when: false
