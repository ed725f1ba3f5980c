---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Record an environment
    description:
      - Record an environment.
      - It comes last, so that a half-made environment is never listed.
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
          name:
            description: The name of the environment.
            type: str
            required: true
          record:
            description: The record. Null unlists the environment.
            type: dict
