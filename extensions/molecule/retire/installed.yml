---
- name: Check that check mode removed nothing
  hosts: booted
  gather_facts: false
  tasks:
    - name: The units run, and the files are there
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            systemctl is-active rackwise-labeler.service
            systemctl is-active rackwise-health.timer
            grep physics /etc/kubernetes/node-feature-discovery/features.d/rackwise-site
      changed_when: false
