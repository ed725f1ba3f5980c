---
- name: Install or remove the rocmenv command
  rocmenv.core.install_command:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
