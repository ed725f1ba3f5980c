---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Finish an interrupted package installation
    description:
      - Finish an interrupted package installation.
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
            description: Whom the journal files the removals under.
            type: str
            required: true
          remove:
            description: The only packages that may go on the way.
            type: list
            elements: str
            required: true
