---
- name: Remove images that rocmenv made
  rocmenv.core.remove_images:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
