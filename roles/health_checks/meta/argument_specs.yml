---
# `make generate` writes the options from the table of variables.
argument_specs:
  main:
    short_description: Check GPUs, NPUs and RDMA links for Node Problem Detector,
      Slurm and Prometheus
    version_added: 0.1.0
    description:
      - Installs the C(rackwise) program, its config, a systemd timer, a C(HealthCheckProgram)
        and NPD's monitor files.
      - Can add those files to an existing Node Problem Detector, or install one.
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
      rackwise_existing_labels:
        description: The labels that other tools have put on its Node.
        type: dict
      rackwise_slurm_name:
        description: Its name in Slurm. By default its inventory name.
        type: str
      rackwise_kubernetes_name:
        description: The name of its Node. By default its inventory name.
        type: str
      rackwise_expect:
        description: The hardware that the host should have.
        type: dict
        options:
          shape:
            description: One of Oracle Cloud's shapes to start from, such as C(BM.GPU.H100.8).
            type: str
          gpu:
            description: Its GPUs.
            type: dict
            options:
              count:
                description: How many there are.
                type: raw
              product:
                description: Their product name.
                type: raw
              memory_mib:
                description: The memory of each, in MiB.
                type: raw
              driver:
                description: The driver's version, as a text, a list of texts, or
                  a bound such as C(>=580.95).
                type: raw
              vbios:
                description: The version of their VBIOS.
                type: raw
              pcie_width:
                description: The PCIe lanes of each.
                type: raw
              nvlinks:
                description: The NVLinks of each.
                type: raw
              nvlink_gbytes:
                description: The least speed of a link, in GB/s.
                type: float
              fabric_manager:
                description: Whether NVIDIA's fabric manager must run.
                type: bool
              imex:
                description: Whether NVIDIA's IMEX service must run.
                type: bool
          npu:
            description: Its NPUs.
            type: dict
            options:
              count:
                description: How many there are.
                type: raw
              product:
                description: Their product name.
                type: raw
              driver:
                description: The driver's version.
                type: raw
              firmware:
                description: The version of their firmware.
                type: raw
          rdma:
            description: Its RDMA adapters.
            type: dict
            options:
              ports:
                description: How many ports must be up.
                type: raw
              rate_gbps:
                description: Their rate, in Gb/s.
                type: float
              devices:
                description: The adapters to check, by name or PCI address, each with
                  an optional C(/port).
                type: list
                elements: str
              authenticated:
                description: How many interfaces must be authenticated by 802.1X.
                type: raw
              addresses:
                description: Whether each port must have an IP address.
                type: bool
              rttcc:
                description: Whether RTTCC congestion control must be on, or off.
                type: bool
              firmware:
                description: The version of the adapters' firmware.
                type: raw
              pcie_width:
                description: The PCIe lanes of each adapter.
                type: raw
              pcie_speed:
                description: The speed of those lanes, in GT/s.
                type: raw
              subnets:
                description: The subnets in which the ports' addresses must lie, as
                  a list, or by adapter.
                type: raw
          cpu:
            description: Its processors.
            type: dict
            options:
              model:
                description: Their model name.
                type: raw
              sockets:
                description: How many there are.
                type: raw
              cores:
                description: How many cores they have together.
                type: raw
              governor:
                description: Their frequency governor.
                type: str
          machine:
            description: The machine as a whole.
            type: dict
            options:
              product:
                description: Its product name.
                type: raw
              bios:
                description: The version of its BIOS.
                type: raw
              memory_gib:
                description: Its memory, in GiB. It may be 6% short, since the firmware
                  and the kernel keep some.
                type: raw
          oca:
            description: Oracle Cloud Agent.
            type: dict
            options:
              version:
                description: The oldest version that passes, in quotes.
                type: str
      rackwise_site_checks:
        description: The site's own checks by name, each with a C(command) or a C(script),
          and a C(protocol), C(timeout) and C(mode).
        type: dict
      rackwise_health_checks:
        description: Each check's mode, or a mapping of its C(mode) and thresholds,
          by the check's name.
        type: raw
        options:
          GpuCount:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          GpuEcc:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          GpuRowRemap:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          GpuBus:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          GpuPcie:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          GpuFabricMgr:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          GpuXid:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          GpuBadPages:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          NvlinkSpeed:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          GpuImex:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          DcgmiHealth:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          GpuDriver:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          GpuThrottle:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          RdmaLink:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          RdmaLinkFlapping:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          RdmaWpaAuth:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          RdmaRttcc:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          RdmaErrors:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          IpAddress:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          NpuCount:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          NpuBus:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          NpuStatus:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          OcaVersion:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          CpuProfile:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          NodeHasPcieErrors:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
          NodeBuild:
            description: Its mode, or a mapping of C(mode) and thresholds.
            type: raw
      rackwise_health_silences:
        description: Faults that count only as warnings for a time.
        type: list
        elements: dict
        options:
          check:
            description: The check's name.
            type: str
          device:
            description: A PCI address, name, serial number or UUID. Without it, the
              whole check is silenced.
            type: str
          reason:
            description: Why it is silenced.
            type: str
          until:
            description: The last day, in UTC, such as C(2030-01-31).
            type: raw
      rackwise_health_boot_grace:
        description: Seconds after boot during which links may still be coming up.
        type: int
        default: 600
      rackwise_health_labels:
        description: Patterns of the label keys that a fault carries beside its topology
          labels. By default C([network.topology.nvidia.com/*, xclr.topology.nvidia.com/*,
          *.topograph.run/*, topology.kubernetes.io/zone, topology.kubernetes.io/region,
          node.kubernetes.io/instance-type, nvidia.com/cuda.driver-version.*, nvidia.com/cuda.runtime-version.*,
          topology.k8s.aws/*, oci.oraclecloud.com/host.*, cloud.google.com/gce-topology-*]).
        type: list
        elements: str
      rackwise_health_checks_enabled:
        description: Whether C(site) applies the C(health_checks) role.
        type: bool
      rackwise_health_checks_state:
        description: Whether the checks should be installed.
        type: str
        choices:
          - present
          - absent
        default: present
      rackwise_health_interval:
        description: Seconds between rounds of the checks.
        type: int
        default: 300
      rackwise_health_textfile:
        description: The file for node-exporter's textfile collector. Its name ends
          in C(.prom).
        type: path
      rackwise_health_events:
        description: The file to which events are added, as JSON lines.
        type: path
      rackwise_health_slurm_drain:
        description: Whether Slurm's C(HealthCheckProgram) may drain and resume the
          node.
        type: bool
        default: false
      rackwise_health_slurm_max_drained_percent:
        description: The share of the cluster at which draining stops.
        type: int
        default: 10
      rackwise_health_slurm_hold_after:
        description: After this many separate faults of one check, the node stays
          drained until a person resumes it. 0 is never.
        type: int
        default: 0
      rackwise_health_slurm_conf:
        description: The node's C(slurm.conf), if Slurm's commands don't find it by
          themselves.
        type: path
      rackwise_health_slurm_bin_dir:
        description: The folder of Slurm's commands, if it is not one of the system's.
        type: path
      rackwise_health_npd_mode:
        description: Whether to write Node Problem Detector's monitor files only,
          add them to an existing NPD, or install one.
        type: str
        choices:
          - files
          - existing
          - install
        default: files
      rackwise_health_npd_unit:
        description: The systemd service of the existing NPD.
        type: str
        default: node-problem-detector.service
      rackwise_health_npd_archive:
        description: NPD's release archive, as a URL that the node fetches or a file
          on the control node.
        type: str
      rackwise_health_npd_checksum:
        description: The archive's digest, after C(sha256:) or C(sha512:).
        type: str
      rackwise_health_npd_api_server:
        description: The Kubernetes API server that the installed NPD reports to.
          Without it, it reports to none.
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
        description: The hosts' Python, for the rules in the values for NPD's Helm
          chart.
        type: path
        default: /usr/bin/python3
      rackwise_health_clean_conditions:
        description: Whether to remove the Node's conditions of all checks that are
          no longer enforced, however long ago that was.
        type: bool
        default: false
      rackwise_kubernetes_enabled:
        description: C(site) covers the hosts where this is true. The role, in a play
          of your own, skips those where it is false.
        type: bool
      rackwise_kubernetes_kubeconfig:
        description: The kubeconfig on the control node. By default C(KUBECONFIG),
          or else C(~/.kube/config).
        type: path
      rackwise_kubernetes_context:
        description: The context of the kubeconfig. By default its current one.
        type: str
      rackwise_kubernetes_timeout:
        description: Seconds allowed to each request. By default C(30).
        type: int
