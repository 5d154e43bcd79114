---
# Adds groups from the records: ansible-inventory -i hosts.yml -i rackwise.yml --graph
plugin: rackwise.fleet.records
state_dir: ~/.local/state/rackwise
compose:
  memory_gib: rackwise_cpu.memory_mib // 1024
groups:
  needs_repair: rackwise_record.faults | length > 0
keyed_groups:
  - key: rackwise_gpu.drivers.nvidia.version
    prefix: driver
