---
# `make generate` writes the options from the table of variables.
argument_specs:
  main:
    short_description: Keep a node's labels in features.d fresh with a systemd service
    version_added: 0.1.0
    description:
      - Installs the C(rackwise) program and a sandboxed service that rewrites C(00-rackwise-node),
        with an expiry.
    author: The rackwise.fleet maintainers
    options:
      rackwise_strict_variables:
        description: Whether an unknown C(rackwise_*) name is an error, rather than
          a warning.
        type: bool
      rackwise_root:
        description: The folder on the node under which its C(sys) and C(proc) are
          read.
        type: path
        default: /
      rackwise_tool_timeout:
        description: Seconds allowed to each vendor tool.
        type: int
        default: 20
      rackwise_features_dir:
        description: The features.d folder, from which NFD's worker reads labels.
          It is made if it is missing.
        type: path
        default: /etc/kubernetes/node-feature-discovery/features.d
      rackwise_site_accelerators:
        description: Hardware that we don't know, and that is to count as NPUs.
        type: list
        elements: dict
        options:
          vendor_id:
            description: The PCI vendor id, as C(lspci -nn) shows it. Quote it.
            type: raw
          device_id:
            description: The PCI device id.
            type: raw
          vendor:
            description: The vendor's name.
            type: str
          product:
            description: The product's name.
            type: str
      rackwise_label_sets:
        description: The sets of hardware labels to give.
        type: list
        elements: str
        default:
          - rbln
          - nvidia
          - amd
          - nfd
          - archspec
          - rackwise
      rackwise_label_rbln_family:
        description: Whether to give C(rebellions.ai/npu.family). Turn it off where
          the vendor's operator sets that key.
        type: bool
        default: true
      rackwise_label_gpu_selectors:
        description: Whether to add C(nvidia.com/gpu=true) or C(amd.com/gpu=true)
          on nodes with such a GPU.
        type: bool
        default: false
      rackwise_label_mig_strategy:
        description: The MIG strategy of NVIDIA's device plugin, which decides how
          MIG devices are labelled.
        type: str
        choices:
          - none
          - single
          - mixed
        default: none
      rackwise_labeler_enabled:
        description: Whether C(site) applies the C(labeler) role, which installs a
          service that keeps the labels fresh.
        type: bool
      rackwise_labeler_state:
        description: Whether that service should exist.
        type: str
        choices:
          - present
          - absent
        default: present
      rackwise_labeler_interval:
        description: Seconds between the labeler's looks at the node.
        type: int
        default: 60
      rackwise_labeler_tool_interval:
        description: Seconds between its runs of vendor tools on a node that has not
          changed.
        type: int
        default: 900
