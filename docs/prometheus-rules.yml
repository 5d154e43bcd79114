---
# Prometheus rules for the metrics of rackwise_health_textfile. See alerts.md.
# None is critical: the report's incidents do the paging, once for all the hosts that share a cause.
# The label `host` is the instance without its port, for Alertmanager to compare with an incident's.
groups:
  - name: rackwise
    rules:
      # A known fault stays until there is a good reading, so this goes on firing when the metrics are stale.
      - alert: RackwiseNodeFault
        expr: |
          label_replace(
            max without (action, device_kind, device_address, device_name, device_port, device_serial, device_uuid)
              (rackwise_health_fault),
            "host", "$1", "instance", "(.*?)(?::[0-9]+)?")
        for: 5m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.check }} has a fault on {{ $labels.host }}"

      - alert: RackwiseCheckUnknown
        expr: |
          label_replace(
            max without (status) (rackwise_health_check_status{status="unknown"}) == 1
              unless on (job, instance)
            abs(time() - rackwise_health_last_run_timestamp_seconds) > 3 * rackwise_health_interval_seconds,
            "host", "$1", "instance", "(.*?)(?::[0-9]+)?")
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.check }} can't tell whether {{ $labels.host }} is well"

      # node-exporter serves the last file for ever. A time in the future would hide that.
      - alert: RackwiseChecksStale
        expr: |
          label_replace(
            abs(time() - rackwise_health_last_run_timestamp_seconds) > 3 * rackwise_health_interval_seconds,
            "host", "$1", "instance", "(.*?)(?::[0-9]+)?")
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The checks on {{ $labels.host }} have stopped, or its clock is wrong"

      # A node that is down is left to the incident Unreachable.
      - alert: RackwiseMetricsMissing
        expr: |
          label_replace(
            up == 1
              and on (job, instance) count_over_time(rackwise_health_last_run_timestamp_seconds[1d])
              unless on (job, instance) rackwise_health_last_run_timestamp_seconds,
            "host", "$1", "instance", "(.*?)(?::[0-9]+)?")
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.host }} answers, but its health metrics are gone"
