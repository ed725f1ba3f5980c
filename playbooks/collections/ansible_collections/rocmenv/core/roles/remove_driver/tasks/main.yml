---
- name: Remove the vendor's kernel driver
  rocmenv.core.remove_driver:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
