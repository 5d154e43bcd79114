---
# Ansible has no loop that runs until the work is done, so this file includes itself.
- name: Take turns
  ansible.builtin.include_tasks: turn.yml
  loop: "{{ range(__rackwise_tests.turns) | list }}"
  loop_control:
    loop_var: __rackwise_turn

- name: Go on until the tests are over
  ansible.builtin.include_tasks: turns.yml
  when: __rackwise_tests.turns > 0
