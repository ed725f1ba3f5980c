---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Delete a virtual environment
    description:
      - Delete a virtual environment.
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
          directory:
            description: The environment's name under the store's venvs/.
            type: str
            required: true
