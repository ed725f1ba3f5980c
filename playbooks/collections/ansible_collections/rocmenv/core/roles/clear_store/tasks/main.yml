---
- name: Empty the store of all but its history
  rocmenv.core.clear_store:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
