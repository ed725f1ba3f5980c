---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Copy installed packages into the store
    description:
      - Copy installed packages into the store.
      - A later step removes them, and a rollback brings the copies back.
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
            description: The owner for whom a later step removes them.
            type: str
            required: true
          names:
            description: The packages.
            type: list
            elements: str
            required: true
