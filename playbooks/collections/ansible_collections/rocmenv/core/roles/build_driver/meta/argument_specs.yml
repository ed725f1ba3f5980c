---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Build a DKMS module for every kernel
    description:
      - Build a DKMS module for every kernel.
      - AMD's package by itself builds for one or two kernels only.
    options:
      rocmenv_run:
        description: The run that the journal files this step under.
        type: dict
        required: true
      rocmenv_step:
        description: The step of the plan.
        type: dict
        required: true
        options:
          owner:
            description: Who holds the driver's packages and sources.
            type: str
            required: true
          module:
            description: The module's name in DKMS.
            type: str
            required: true
          kernels:
            description: The releases of the kernels.
            type: list
            elements: str
            required: true
          take_back:
            description: Whether a failure removes all that the owner holds.
            type: bool
            required: true
