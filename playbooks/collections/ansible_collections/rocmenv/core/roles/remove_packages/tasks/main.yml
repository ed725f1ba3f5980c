---
- name: Remove the packages of an owner
  rocmenv.core.remove_packages:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
