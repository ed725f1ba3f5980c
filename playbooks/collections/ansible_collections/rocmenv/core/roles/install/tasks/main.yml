---
# The play's own serial and max_fail_percentage decide the rollout here. site.yml has its canary and batches instead.
- name: Install ROCm
  become: true
  become_user: root
  tags: [rocmenv]
  block:
    - name: Read the host and plan
      ansible.builtin.import_tasks: survey.yml
      tags: [rocmenv_plan]

    - name: Prepare the plan
      rocmenv.core.prepare:
      register: rocmenv_prepared  # noqa: var-naming[no-role-prefix]
      when: rocmenv_surveyed.kept != ''

    - name: Change the host
      ansible.builtin.include_tasks: apply.yml
      when: rocmenv_surveyed.kept != ''
