---
scenario:
  name: features
  # The usual sequence, with nothing to prepare.
  test_sequence:
    - create
    - check
    - converge
    - idempotence
    - verify
    - side_effect upgrade.yml
    - side_effect remove.yml
    - destroy
