"""The documentation of the action plugin of this name."""

DOCUMENTATION = r"""
module: prepare
short_description: Fetch and build what a host's plan needs, on the controller
description:
  - Takes the plan that C(rocmenv_surveyed) names, fetches its signing keys and builds the files that it sends.
  - It is part of the role C(rocmenv.core.install).
options:
  in_batches:
    description: Fail first if more hosts of the earlier batches have failed than C(rocmenv_max_failures) allows.
    type: bool
    default: false
author: The rocmenv project
"""

EXAMPLES = r"""
- name: Prepare the plan
  rocmenv.core.prepare:
  register: rocmenv_prepared
"""

RETURN = r"""
path:
  description: The file for M(rocmenv.core.receive_plan).
  returned: success
  type: str
"""
