---
# Each scenario's inventory puts the hosts to boot in the group `booted`. See shared/inventory/hosts.yml.
prerun: false
ansible:
  cfg:
    defaults: {inject_facts_as_vars: false}
    ssh_connection: {pipelining: true}
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/../shared/inventory/
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory/
  playbooks:
    create: ../shared/create.yml
    destroy: ../shared/destroy.yml
    # Each side_effect step names its own playbook, but molecule skips them all unless this one exists too.
    side_effect: converge.yml
scenario:
  test_sequence:
    - create
    - prepare
    - check
    - converge
    - idempotence
    - verify
    - side_effect upgrade.yml
    - side_effect remove.yml
    - destroy
