---
- name: Put back a file that was set aside
  rocmenv.core.put_back:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
