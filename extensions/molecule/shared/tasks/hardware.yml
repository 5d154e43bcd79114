---
- name: Simulate the model {{ lab_model }}
  ansible.builtin.command:
    argv: ["{{ ansible_playbook_python }}", "{{ lab_scripts }}/simulate.py", "{{ lab_model }}",
           "{{ lab_host_folder }}/machine", "{{ lab_machine }}"]
  environment:
    PYTHONPATH: "{{ lab_scripts }}/../../.."
  delegate_to: localhost
  changed_when: true
