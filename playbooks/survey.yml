---
- name: Read each host and plan for it
  hosts: "{{ rocmenv_hosts | default('all') }}"
  gather_facts: false
  become: true
  strategy: linear
  tasks:
    - name: Read the host and plan
      ansible.builtin.import_role:
        name: rocmenv.core.install
        tasks_from: survey
