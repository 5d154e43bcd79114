---
scenario:
  name: site
  test_sequence:
    - create
    - side_effect upgrade.yml
    - side_effect meddle.yml
    - converge
    - verify
    - destroy
