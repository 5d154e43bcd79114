---
argument_specs:
  main:
    short_description: Check GPUs, NPUs and RDMA links for Node Problem Detector, Slurm and Prometheus
    version_added: 0.1.0
    description:
      - Installs the C(rackwise) program, its config, a systemd timer, a C(HealthCheckProgram) and NPD's monitor files.
      - Can add those files to an existing Node Problem Detector, or install one.
    author: The rackwise.fleet maintainers
    options:
      rackwise_health_checks_state:
        description: Whether the checks should exist.
        type: str
        choices: [present, absent]
        default: present
      rackwise_expect:
        description: The hardware that the host should have.
        type: raw
      rackwise_health_checks:
        description: Each check's mode and thresholds, by its name.
        type: dict
      rackwise_health_silences:
        description: Checks that are silenced for a device, each with a reason and an end date.
        type: list
        elements: dict
      rackwise_health_interval:
        description: Seconds between passes.
        type: int
        default: 300
      rackwise_health_boot_grace:
        description: Seconds after boot during which links may still be coming up.
        type: int
        default: 600
      rackwise_health_labels:
        description: The labels that faults carry besides the topology's.
        type: list
        elements: str
      rackwise_health_textfile:
        description: The file for node-exporter's textfile collector. Its name ends in C(.prom).
        type: path
      rackwise_health_events:
        description: The file to which events are added as JSON lines.
        type: path
      rackwise_health_slurm_drain:
        description: Let Slurm's C(HealthCheckProgram) drain and resume the node.
        type: bool
        default: false
      rackwise_health_slurm_max_drained_percent:
        description: The share of the cluster at which draining stops.
        type: int
        default: 10
      rackwise_health_slurm_conf:
        description: The node's C(slurm.conf), if Slurm's commands don't find it by themselves.
        type: path
      rackwise_health_slurm_bin_dir:
        description: The folder of Slurm's commands, if it is not one of the system's.
        type: path
      rackwise_health_npd_mode:
        description: Only write NPD's monitor files, add them to an existing NPD, or install an NPD.
        type: str
        choices: [files, existing, install]
        default: files
      rackwise_health_npd_unit:
        description: The systemd service of the existing NPD.
        type: str
        default: node-problem-detector.service
      rackwise_health_npd_archive:
        description: NPD's release archive, as a URL that the node fetches or a file on the controller.
        type: str
      rackwise_health_npd_checksum:
        description: The archive's digest, after C(sha256:) or C(sha512:).
        type: str
      rackwise_health_npd_api_server:
        description: The Kubernetes API server that the installed NPD reports to. Without it, it reports to none.
        type: str
      rackwise_health_npd_kubeconfig:
        description: The file on the node with the installed NPD's credentials.
        type: path
      rackwise_health_npd_prometheus_address:
        description: Where the installed NPD serves metrics.
        type: str
        default: 127.0.0.1
      rackwise_health_npd_prometheus_port:
        description: The port of those metrics, or 0 for none.
        type: int
        default: 20257
      rackwise_health_npd_arguments:
        description: Further arguments of the installed NPD.
        type: list
        elements: str
        default: []
      rackwise_health_helm_python:
        description: The hosts' Python, for the rules in the Helm values.
        type: path
        default: /usr/bin/python3
      rackwise_health_clean_conditions:
        description: Remove the Node's conditions of all checks that are no longer enforced, whenever they were retired.
        type: bool
        default: false
      rackwise_features_dir:
        description: The folder with the node's labels, from which faults take theirs.
        type: path
        default: /etc/kubernetes/node-feature-discovery/features.d
      rackwise_root:
        description: The folder on the node under which its C(sys) and C(proc) are read.
        type: path
        default: /
      rackwise_tool_timeout:
        description: Seconds allowed to each vendor tool.
        type: int
        default: 20
