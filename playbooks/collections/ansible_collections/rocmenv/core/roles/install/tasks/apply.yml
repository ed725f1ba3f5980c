---
- name: Apply the plan
  ansible.builtin.import_tasks: steps.yml
  vars:
    rocmenv_plan_file: "{{ rocmenv_prepared.path }}"

- name: Reboot where that is due and allowed
  ansible.builtin.include_tasks: reboot.yml
  when: rocmenv_surveyed.reboot and not rocmenv_surveyed.check
  tags: [rocmenv_reboot]
