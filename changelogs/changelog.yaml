---
ancestor:
releases:
  0.1.0:
    release_date: "2026-12-25"
    changes:
      release_summary: >-
        The first release. It describes each node's CPUs, GPUs, NPUs, RDMA adapters and place in the fabric, and turns
        that into Kubernetes node labels and Slurm's topology and node lines. It checks the nodes' health for Slurm,
        Kubernetes and Prometheus, reports on the whole fleet, and groups the inventory by what it found.
