---
- name: Install and remove workloads
  rocmenv.core.set_workloads:
    step: "{{ rocmenv_step | combine({'python': rocmenv_run.python}) }}"
    run: "{{ rocmenv_run }}"
