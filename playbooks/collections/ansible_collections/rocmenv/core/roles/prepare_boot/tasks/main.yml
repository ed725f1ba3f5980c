---
- name: Prepare the next boot
  rocmenv.core.prepare_boot:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
