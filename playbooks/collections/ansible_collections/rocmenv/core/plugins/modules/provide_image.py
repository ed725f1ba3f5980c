"""The documentation of the action plugin of this name."""

DOCUMENTATION = r"""
module: provide_image
short_description: Have a host build an image, or send it the one that another host built
description:
  - Runs M(rocmenv.core.build_image).
  - If the step is C(shared), only the first host builds. The controller keeps a copy, and the others load that.
options:
  step:
    description: The input of the role C(rocmenv.core.build_image), and the text of build.sh as C(script).
    type: dict
    required: true
  run:
    description: The run that the journal files this step under.
    type: dict
    required: true
author: The rocmenv project
"""
