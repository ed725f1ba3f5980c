---
- name: Apply one step
  ansible.builtin.include_role:
    name: "rocmenv.core.{{ rocmenv_received.steps[rocmenv_step_index].role }}"
  vars:
    rocmenv_step: "{{ rocmenv_received.steps[rocmenv_step_index].input }}"
    rocmenv_run: "{{ rocmenv_received.run }}"
