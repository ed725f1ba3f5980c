---
- name: Make the directory that receives it
  ansible.builtin.file:
    path: "{{ rocmenv_step.destination | dirname }}"
    state: directory
    mode: "0755"

- name: Send a file from the controller
  ansible.builtin.copy:
    src: "{{ rocmenv_step.source }}"
    dest: "{{ rocmenv_step.destination }}"
    decrypt: false
    owner: root
    mode: "0600"
  # The keyword check_mode does not set ansible_check_mode.
  when: not ansible_check_mode and rocmenv_step.source != ''
