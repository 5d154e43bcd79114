---
- name: Install or remove the health checks
  rackwise.fleet.install_health_checks:
