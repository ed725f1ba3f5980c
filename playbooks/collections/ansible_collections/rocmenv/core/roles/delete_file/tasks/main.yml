---
- name: Delete a file that the controller sent
  ansible.builtin.file:
    path: "{{ rocmenv_step.path }}"
    state: absent
