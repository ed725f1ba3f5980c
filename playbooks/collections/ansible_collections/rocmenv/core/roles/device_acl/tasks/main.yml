---
- name: Open the GPU's devices to one user
  ansible.builtin.command:
    argv: "{{ ['setfacl', '--modify', rocmenv_step.entries, '--'] + rocmenv_step.devices }}"
  changed_when: true
