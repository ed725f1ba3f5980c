---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Write configuration files
    description:
      - Write configuration files.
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
            description: Who needs these. What nobody owns any more is removed.
            type: str
            required: true
          files:
            description: The text of each file by path. Null removes the file.
            type: dict
            required: true
