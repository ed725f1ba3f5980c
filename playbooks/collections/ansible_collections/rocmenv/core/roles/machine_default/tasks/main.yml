---
- name: Set the machine's default environment
  rocmenv.core.machine_default:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
