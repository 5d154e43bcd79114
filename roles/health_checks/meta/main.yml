---
galaxy_info:
  author: The rackwise.fleet maintainers
  description: Check GPUs, NPUs and RDMA links for Node Problem Detector, Slurm and Prometheus.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
