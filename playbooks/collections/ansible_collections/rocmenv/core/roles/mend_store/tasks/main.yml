---
- name: Mend a damaged file of the store
  rocmenv.core.mend_store:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
