---
# `make generate` writes this file from the table of variables.
rackwise_root: /
rackwise_tool_timeout: 20
rackwise_features_dir: /etc/kubernetes/node-feature-discovery/features.d
rackwise_health_boot_grace: 600
rackwise_health_checks_state: present
rackwise_health_interval: 300
rackwise_health_slurm_drain: false
rackwise_health_slurm_max_drained_percent: 10
rackwise_health_slurm_hold_after: 0
rackwise_health_npd_mode: files
rackwise_health_npd_unit: node-problem-detector.service
rackwise_health_npd_prometheus_address: 127.0.0.1
rackwise_health_npd_prometheus_port: 20257
rackwise_health_npd_arguments: []
rackwise_health_helm_python: /usr/bin/python3
rackwise_health_clean_conditions: false
