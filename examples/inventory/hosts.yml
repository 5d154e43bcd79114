---
# A starting point for a real fleet: ansible-playbook -i hosts.yml rackwise.fleet.site
all:
  vars:
    ansible_become: true
    rackwise_slurm_hosts: compute
    rackwise_site_labels:
      example.org/cluster: example
      example.org/big-memory:
        query: rackwise_cpu.memory_mib > `1000000`
  children:
    compute:
      children:
        # These report their NVLink domain themselves.
        rack1:
          hosts:
            gpu[101:118].example.org:
          vars:
            rackwise_rack: rack1
        rack2:
          hosts:
            gpu[201:218].example.org:
          vars:
            rackwise_rack: rack2
      vars:
        rackwise_slurm_name: "{{ inventory_hostname_short }}"
        # Set this once the proposed labels look right.
        rackwise_features_enabled: false
