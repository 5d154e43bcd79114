---
argument_specs:
  main:
    short_description: Write a node's labels to Node Feature Discovery's features.d folder
    version_added: 0.1.0
    description:
      - Describes the node, and writes C(00-rackwise-node) and C(rackwise-site).
      - Writes C(rackwise-topology) too, once the C(rackwise.fleet.topology) playbook has placed the host.
    author: The rackwise.fleet maintainers
    options:
      rackwise_features_state:
        description: Whether the files should exist.
        type: str
        choices: [present, absent]
        default: present
      rackwise_features_dir:
        description: The folder that NFD's worker reads. It is made if it is missing.
        type: path
        default: /etc/kubernetes/node-feature-discovery/features.d
      rackwise_label_sets:
        description: The sets of hardware labels to write.
        type: list
        elements: str
        default: [rbln, nvidia, amd, nfd, archspec, rackwise]
      rackwise_label_rbln_family:
        description: Write C(rebellions.ai/npu.family). Turn it off where the vendor's operator sets that key.
        type: bool
        default: true
      rackwise_label_gpu_selectors:
        description: Add C(nvidia.com/gpu=true) or C(amd.com/gpu=true) on nodes with such a GPU.
        type: bool
        default: false
      rackwise_label_mig_strategy:
        description: The MIG strategy of NVIDIA's device plugin, which decides how MIG devices are labelled.
        type: str
        choices: [none, single, mixed]
        default: none
      rackwise_site_labels:
        description: The site's own labels. A value is fixed, or a mapping whose C(query) is JMESPath over the facts.
        type: dict
        default: {}
      rackwise_topology_label_schemes:
        description:
          - Any of V(network), V(xclr) and V(topograph).
          - By default all three, unless O(rackwise_topology_label_keys) is set.
        type: list
        elements: str
      rackwise_topology_label_keys:
        description: The site's keys for C(fabric) (a list, nearest first), C(domain), C(sub_domain) and C(rack).
        type: dict
      rackwise_topology_label_authority:
        description: The key of a label that states the domain with authority.
        type: str
      rackwise_state_dir:
        description: The folder that holds the placements; by default C(~/.local/state/rackwise).
        type: path
      rackwise_state_host:
        description: The managed host that has that folder, if the controller does not.
        type: str
      rackwise_root:
        description: The folder on the node under which its C(sys) and C(proc) are read.
        type: path
        default: /
      rackwise_tool_timeout:
        description: Seconds allowed to each vendor tool.
        type: int
        default: 20
