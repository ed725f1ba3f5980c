---
- name: Hide the password or token of a mirror
  rocmenv_hide_secrets:
    step: "{{ rocmenv_step }}"
    run: "{{ rocmenv_run }}"
