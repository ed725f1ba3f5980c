---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Move somebody else's file into the store, or disable lines of it
    description:
      - Move somebody else's file into the store, or disable lines of it.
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
            description: Whom the journal files the change under.
            type: str
            required: true
          path:
            description: The file or directory.
            type: str
            required: true
          lines:
            description: The lines to comment out. With none, the whole of it is moved into the store.
            type: list
            elements: int
          expected:
            description: A word that each of those lines must still hold.
            type: str
