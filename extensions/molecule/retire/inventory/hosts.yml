---
booted:
  hosts:
    worn:
  vars:
    lab_model: rebel
    rackwise_features_enabled: true
    rackwise_labeler_enabled: true
    rackwise_health_checks_enabled: true
    rackwise_expect: {npu: {count: 8}}  # twice what it has
    rackwise_health_checks: {NpuCount: enforcing}
    rackwise_health_slurm_drain: true
    rackwise_health_slurm_max_drained_percent: 100
    rackwise_site_labels: {example.org/owner: physics}
