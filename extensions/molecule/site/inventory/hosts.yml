---
# Each host is named for what meddle.yml does to it. No role of a host has two reasons to run.
booted:
  hosts:
    edited:
    stopped:
    deleted:
    emptied:
    relabelled:
    refitted:
    refitted-bare:
      rackwise_labeler_enabled: false
  vars:
    lab_model: rebel
    lab_machine: "{{ inventory_hostname }}"
    lab_features: /etc/kubernetes/node-feature-discovery/features.d
    rackwise_features_enabled: true
    rackwise_labeler_enabled: true
    rackwise_health_checks_enabled: true
    rackwise_site_labels: {example.org/owner: physics}
    # So that only site can have mended anything.
    rackwise_labeler_interval: 3600
    rackwise_health_interval: 3600
