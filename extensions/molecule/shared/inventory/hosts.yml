---
all:
  vars:
    lab_folder: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/lab"
    lab_scripts: "{{ lookup('env', 'MOLECULE_SCENARIO_DIRECTORY') }}/../shared"
    lab_machine: synthetic  # the name from which a simulated machine's serial numbers are made
    rackwise_state_dir: "{{ lab_folder }}/state"
booted:
  vars:
    # It names the host's namespace and cgroup, so that runs can share a machine.
    lab_name: "rackwise-{{ (lab_folder ~ inventory_hostname) | hash('sha1') | truncate(12, end='') }}"
    lab_host_folder: "{{ lab_folder }}/{{ lab_name }}"
    lab_model: cpu  # one of the simulated fleet's
    rackwise_root: /machine/current
    ansible_host: "{{ lab_name }}"
    ansible_user: root
    ansible_python_interpreter: /usr/bin/python3
    ansible_ssh_executable: "{{ lab_scripts }}/ssh"
    ansible_ssh_private_key_file: "{{ lab_host_folder }}/key"
    ansible_ssh_transfer_method: piped
