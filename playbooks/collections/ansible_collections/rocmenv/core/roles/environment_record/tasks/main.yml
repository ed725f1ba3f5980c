---
- name: Record an environment
  rocmenv.core.environment_record:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
