---
# The rocmenv command has read this machine and planned already, so this fleet of one needs no survey.
- name: Apply a rocmenv plan to this machine
  hosts: all
  gather_facts: false
  tasks:
    - name: Apply the plan
      ansible.builtin.import_role:
        name: rocmenv.core.install
        tasks_from: steps
