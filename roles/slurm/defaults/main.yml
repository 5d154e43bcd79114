---
# `make generate` writes this file from the table of variables.
rackwise_slurm_topology: auto
rackwise_slurm_nodes: false
rackwise_slurm_state: present
rackwise_slurm_check: auto
rackwise_slurm_reconfigure: false
rackwise_slurm_adopt: false
rackwise_slurm_max_removed_percent: 10
rackwise_slurm_allow_removal: false
