---
- name: Mend a damaged file of the store
  rocmenv_mend_store:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
