---
- name: Unpack a bundle's directories in the store
  rocmenv.core.unpack_files:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
