---
collections:
  # Put the address of your copy of rackwise.fleet here.
  - name: https://rackwise.example/fleet.git
    type: git
    version: main
