---
- name: Collect and plan
  rocmenv.core.survey:
    inspect: "{{ rocmenv_inspect | default(false) }}"
  register: rocmenv_surveyed  # noqa: var-naming[no-role-prefix]
