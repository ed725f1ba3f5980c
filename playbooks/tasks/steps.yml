---
# A plan can hold the password of the machine's own apt mirror, so it is neither logged nor looped over.
- name: Receive the plan
  rocmenv_plan:
    path: "{{ rocmenv_plan_file }}"
  register: rocmenv_received
  no_log: true

- name: Apply each step
  ansible.builtin.include_role:
    name: "{{ rocmenv_received.steps[rocmenv_step_index].role }}"
  vars:
    rocmenv_step: "{{ rocmenv_received.steps[rocmenv_step_index].input }}"
    rocmenv_run: "{{ rocmenv_received.run }}"
  loop: "{{ range(rocmenv_received.steps | length) | list }}"
  loop_control:
    loop_var: rocmenv_step_index

- name: Mark the run as done
  rocmenv_finish:
    run: "{{ rocmenv_received.run }}"
    step:
      undoes: "{{ rocmenv_received.undoes }}"
      more_follows: "{{ rocmenv_received.more_follows }}"
