---
scenario:
  name: retire
  test_sequence:
    - create
    - prepare
    - check
    - side_effect installed.yml
    - converge
    - verify
    - destroy
