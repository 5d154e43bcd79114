---
- name: Start from the release
  ansible.builtin.import_playbook: ../shared/release.yml
  vars:
    lab_role: features

- name: Upgrade to the checkout
  ansible.builtin.import_playbook: converge.yml

- name: Move to the labeler and back
  hosts: booted
  gather_facts: false
  tasks:
    - name: Install the labeler
      ansible.builtin.include_role:
        name: rackwise.fleet.labeler

    - name: Publish again
      rackwise.fleet.publish_features:
      register: again
      failed_when: again is failed or again is changed

    - name: The labeler has the file
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            cd /etc/kubernetes/node-feature-discovery/features.d
            grep '^# +expiry-time=' 00-rackwise-node
      changed_when: false

    - name: Stand in for another role that uses the program
      ansible.builtin.copy:
        content: '{"format": 1}'
        dest: /var/lib/rackwise/installed/other.json
        mode: "0644"

    - name: Remove the labeler
      ansible.builtin.include_role:
        name: rackwise.fleet.labeler
      vars:
        rackwise_labeler_state: absent

    - name: The file is back as it was, and the program stays
      ansible.builtin.command:
        argv:
          - bash
          - --norc
          - -euxc
          - |
            cd /etc/kubernetes/node-feature-discovery/features.d
            cmp 00-rackwise-node /root/before
            test -x /usr/local/bin/rackwise
            rm /var/lib/rackwise/installed/other.json
            test "$(ls -A | xargs)" = '00-rackwise-node rackwise-site'
      changed_when: false
