---
- name: Set the device groups of a user
  rocmenv.core.device_groups:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
