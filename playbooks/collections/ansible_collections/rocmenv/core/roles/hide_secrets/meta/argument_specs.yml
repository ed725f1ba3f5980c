---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Hide the password or token of a mirror
    description:
      - Hide the password or token of a mirror.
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
          addresses:
            description: The addresses that only root is to read in rocmenv's sources, its journal and its trees.
            type: list
            elements: str
            required: true
