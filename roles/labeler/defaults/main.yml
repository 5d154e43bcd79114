---
# `make generate` writes this file from the table of variables.
rackwise_root: /
rackwise_tool_timeout: 20
rackwise_features_dir: /etc/kubernetes/node-feature-discovery/features.d
rackwise_label_sets:
  - rbln
  - nvidia
  - amd
  - nfd
  - archspec
  - rackwise
rackwise_label_rbln_family: true
rackwise_label_gpu_selectors: false
rackwise_label_mig_strategy: none
rackwise_labeler_state: present
rackwise_labeler_interval: 60
rackwise_labeler_tool_interval: 900
