---
# An image for AWX or ansible-navigator, with rocmenv and its collection. docs/ansible.md says how to build it.
version: 3

images:
  base_image:
    name: docker.io/library/debian:trixie-slim

options:
  package_manager_path: /usr/bin/apt-get
  # Debian's Python has no ensurepip, so pip comes from apt.
  skip_pip_install: true

dependencies:
  ansible_core:
    package_pip: ansible-core
  ansible_runner:
    package_pip: ansible-runner

additional_build_files:
  - {src: ../pyproject.toml, dest: checkout}
  - {src: ../README.md, dest: checkout}
  - {src: ../rocmenv, dest: checkout/rocmenv}
  - {src: ../profiles, dest: checkout/profiles}
  - {src: ../playbooks, dest: checkout/playbooks}

additional_build_steps:
  prepend_base:
    - >-
      RUN apt-get update && apt-get install --yes --no-install-recommends
      ca-certificates git openssh-client python3-pip sshpass && rm -rf /var/lib/apt/lists/*
  # Ansible finds the collection inside the installed package, so the two always match.
  append_final:
    - COPY _build/checkout /usr/src/rocmenv
    - RUN $PYCMD -m pip install --no-cache-dir /usr/src/rocmenv
