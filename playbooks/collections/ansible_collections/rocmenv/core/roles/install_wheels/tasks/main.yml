---
- name: Install wheels in a virtual environment
  rocmenv.core.install_wheels:
    step: "{{ rocmenv_step | combine({'python': rocmenv_run.python}) }}"
    run: "{{ rocmenv_run }}"
