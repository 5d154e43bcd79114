---
booted:
  hosts:
    bare:
      rackwise_health_npd_mode: install
      rackwise_health_npd_archive: "{{ lab_folder }}/npd.tar.gz"
      rackwise_health_npd_checksum: "sha256:{{ lookup('file', lab_folder ~ '/npd.sha256') }}"
      rackwise_health_npd_api_server: https://127.0.0.1:6443
      rackwise_health_npd_kubeconfig: /root/kubeconfig
      rackwise_health_slurm_drain: true
      rackwise_health_slurm_max_drained_percent: 100
    watched:
      rackwise_health_npd_mode: existing
  vars:
    lab_model: atom
    rackwise_expect: {npu: {count: 8}}
    rackwise_health_checks: {NpuCount: enforcing}
    rackwise_site_checks:
      HomeWritable: {script: "{{ lab_scripts }}/../health_checks/home_writable.sh", mode: enforcing}
    rackwise_health_interval: 10
    rackwise_health_textfile: /var/lib/metrics/rackwise.prom
