"""The documentation of the action plugin of this name."""

DOCUMENTATION = r"""
module: survey
short_description: Read a host, and plan for it on the controller
description:
  - Checks the host's C(rocmenv_*) variables, reads its files and keeps a plan for M(rocmenv.core.prepare).
  - It changes nothing, and reports a change if the plan has steps. With C(--diff) it lists them.
  - It is part of the role C(rocmenv.core.install), which registers its result as C(rocmenv_surveyed).
options:
  inspect:
    description: Also run the doctor's checks, for C(rocmenv fleet status).
    type: bool
    default: false
  rebooted:
    description: Keep no plan, and fail unless the host runs the planned kernel and has nothing left to do.
    type: bool
    default: false
author: The rocmenv project
"""

EXAMPLES = r"""
- name: Collect and plan
  rocmenv.core.survey:
  become: true
  register: rocmenv_surveyed
"""

RETURN = r"""
kept:
  description: The file on the controller that holds the plan. Empty if there is nothing to do.
  returned: success
  type: str
reboot:
  description: Whether a reboot is both due and allowed.
  returned: success
  type: bool
"""
