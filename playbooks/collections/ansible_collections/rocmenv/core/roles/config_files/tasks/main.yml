---
- name: Write configuration files
  rocmenv.core.config_files:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
