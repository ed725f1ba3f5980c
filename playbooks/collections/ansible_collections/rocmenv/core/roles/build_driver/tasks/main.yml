---
- name: Build a DKMS module for every kernel
  rocmenv.core.build_driver:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
