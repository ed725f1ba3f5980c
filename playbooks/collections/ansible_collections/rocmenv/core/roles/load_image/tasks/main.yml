---
- name: Load the image of a bundle
  rocmenv.core.load_image:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
