"""The documentation of the action plugin of this name."""

DOCUMENTATION = r"""
module: facts
short_description: Gather a host's AMD GPUs, ROCm environments and reboot state
description:
  - Sets C(ansible_facts.rocmenv), and changes nothing. The host needs neither ROCm nor rocmenv.
  - The host's files are read by the C(rocmenv) command on the controller.
  - Without C(become), it sees the login user's own environments too, and says whether that user may open each card.
author: The rocmenv project
"""

EXAMPLES = r"""
- name: Find the cards
  rocmenv.core.facts:

- name: Group the hosts by their first card
  ansible.builtin.group_by:
    key: "{{ ansible_facts.rocmenv.gpus[0].target }}"
  when: ansible_facts.rocmenv.gpus | length > 0
"""

RETURN = r"""
ansible_facts:
  description: The facts.
  returned: success
  type: dict
  contains:
    rocmenv:
      description: What rocmenv sees of the host.
      type: dict
      contains:
        gpus:
          description: Each AMD GPU, as C(rocmenv detect --json) gives it, with C(name), C(target) and C(ready).
          type: list
          elements: dict
        environments:
          description: The record of each environment, with C(name), C(kind), C(rocm), C(targets) and C(prefix).
          type: list
          elements: dict
        reboot_due:
          description: Whether a change that rocmenv made waits for a reboot.
          type: bool
"""
