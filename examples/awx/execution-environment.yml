---
# ansible-builder adds the libraries that the collection lists in its meta folder.
version: 3
images:
  base_image:
    name: rockylinux:9
dependencies:
  python_interpreter:
    package_system: python3.12
    python_path: /usr/bin/python3.12
  ansible_core:
    package_pip: ansible-core
  ansible_runner:
    package_pip: ansible-runner
  galaxy: collections/requirements.yml
additional_build_steps:
  append_base:
    - RUN $PKGMGR install -y git-core openssh-clients sshpass
