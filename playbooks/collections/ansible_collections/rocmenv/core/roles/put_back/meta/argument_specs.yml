---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Put back a file that was set aside
    description:
      - Put back a file that was set aside.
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
          path:
            description: Where it was.
            type: str
            required: true
          kept:
            description: Where it, or its copy, is in the store.
            type: str
            required: true
          refresh:
            description: Fetch the lists of apt afterwards.
            type: bool
