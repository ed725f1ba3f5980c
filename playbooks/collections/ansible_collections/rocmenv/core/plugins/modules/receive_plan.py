"""The documentation of the action plugin of this name."""

DOCUMENTATION = r"""
module: receive_plan
short_description: Read a plan from a file on the controller
description:
  - What a task returns stays text, whereas extra variables and files of variables are evaluated as templates.
  - It is part of the role C(rocmenv.core.install).
options:
  path:
    description: The JSON file that rocmenv wrote.
    type: path
    required: true
author: The rocmenv project
"""

EXAMPLES = r"""
- name: Receive the plan
  rocmenv.core.receive_plan:
    path: "{{ rocmenv_prepared.path }}"
  register: rocmenv_received
  no_log: true
"""

RETURN = r"""
run:
  description: The run that the journal files the steps under.
  returned: success
  type: dict
steps:
  description: The C(role) and C(input) of each step, in order.
  returned: success
  type: list
  elements: dict
"""
