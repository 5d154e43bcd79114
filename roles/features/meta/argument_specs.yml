---
# `make generate` writes the options from the table of variables.
argument_specs:
  main:
    short_description: Write a node's labels to Node Feature Discovery's features.d
      folder
    version_added: 0.1.0
    description:
      - Describes the node, and writes C(00-rackwise-node) and C(rackwise-site).
      - Writes C(rackwise-topology) too, once the C(rackwise.fleet.topology) playbook
        has placed the host.
    author: The rackwise.fleet maintainers
    options:
      rackwise_state_dir:
        description: The state folder, on the control node or on the state host. Give
          each fleet its own. By default C(~/.local/state/rackwise).
        type: path
      rackwise_state_host:
        description: The managed host that keeps the state folder, if the control
          node does not. AWX needs one.
        type: str
      rackwise_sliced:
        description: Whether an AWX job has only part of the inventory. By default
          this is detected.
        type: bool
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
      rackwise_site_labels:
        description: The site's own labels. A value is fixed, or is a mapping whose
          C(query) is JMESPath over the facts.
        type: dict
        default: {}
      rackwise_features_enabled:
        description: Whether C(site) applies the C(features) role, which writes the
          labels to features.d.
        type: bool
      rackwise_features_state:
        description: Whether our files in features.d should exist.
        type: str
        choices:
          - present
          - absent
        default: present
      rackwise_topology_label_schemes:
        description: Any of C(network), C(xclr) and C(topograph). By default all three,
          unless the site has keys of its own.
        type: list
        elements: str
      rackwise_topology_label_keys:
        description: The site's own label keys.
        type: dict
        options:
          fabric:
            description: The keys of the switch tiers, nearest first.
            type: list
            elements: str
          domain:
            description: The key of the accelerator domain.
            type: str
          sub_domain:
            description: The key of the sub-domain.
            type: str
          rack:
            description: The key of the rack.
            type: str
      rackwise_topology_label_authority:
        description: The key of a label that states the domain with authority. A host
          that has it gets no domain label of ours.
        type: str
