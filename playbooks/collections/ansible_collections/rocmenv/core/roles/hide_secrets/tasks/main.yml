---
- name: Hide the password or token of a mirror
  rocmenv.core.hide_secrets:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
