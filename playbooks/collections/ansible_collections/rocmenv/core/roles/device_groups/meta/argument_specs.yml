---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Set the device groups of a user
    description:
      - Set the device groups of a user.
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
          user:
            description: The login name.
            type: str
            required: true
          join:
            description: Groups to join.
            type: list
            elements: str
          leave:
            description: Groups to leave.
            type: list
            elements: str
