---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Empty a store of all but its history
    description:
      - Empty a store of all but its history.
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
          keep:
            description: Copies of packages that undoing a repair still needs.
            type: list
            elements: str
          cache:
            description: The cache directory of a user, which lies outside their store.
            type: str
