---
- name: Copy installed packages into the store
  rocmenv.core.keep_packages:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
