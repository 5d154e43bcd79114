---
- name: Start from the release
  ansible.builtin.import_playbook: ../shared/release.yml
  vars:
    lab_role: labeler
    lab_playbooks: [rackwise.fleet.site]

- name: Upgrade
  ansible.builtin.import_playbook: rackwise.fleet.site

- name: Check the upgrade
  hosts: booted
  gather_facts: false
  tasks:
    - name: Build the checkout's program # noqa: run-once[task]
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", "{{ lab_scripts }}/../../../tools/build_program.py",
               "{{ lab_folder }}/rackwise"]
      delegate_to: localhost
      run_once: true
      changed_when: true

    - name: The host has it
      ansible.builtin.copy:
        src: "{{ lab_folder }}/rackwise"
        dest: /usr/local/bin/rackwise
        mode: "0755"
      check_mode: true
      register: lab_program
      failed_when: lab_program is changed
