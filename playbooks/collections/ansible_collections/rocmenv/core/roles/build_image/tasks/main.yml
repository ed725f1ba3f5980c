---
- name: Build an environment's image
  rocmenv.core.provide_image:
    step: "{{ rocmenv_step | combine({'script': lookup('ansible.builtin.file', 'build.sh', rstrip=false)}) }}"
    run: "{{ rocmenv_run }}"
