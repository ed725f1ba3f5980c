---
- name: Finish an interrupted package installation
  rocmenv.core.finish_dpkg:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
