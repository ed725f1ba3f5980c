---
- name: Unpack an image for every user
  rocmenv.core.unpack_image:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
