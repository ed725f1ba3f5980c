---
- name: Rebuild a virtual environment
  rocmenv.core.rebuild_venv:
    step: "{{ rocmenv_step | combine({'python': rocmenv_run.python}) }}"
    run: "{{ rocmenv_run }}"
