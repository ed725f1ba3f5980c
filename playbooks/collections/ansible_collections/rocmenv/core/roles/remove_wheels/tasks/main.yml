---
- name: Delete a virtual environment
  rocmenv.core.remove_wheels:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
