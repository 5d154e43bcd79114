---
scenario:
  name: health_checks
