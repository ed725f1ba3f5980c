---
- name: Set aside a file of somebody else's
  rocmenv.core.set_aside:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
