---
- name: Install a package set
  rocmenv.core.install_packages:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
