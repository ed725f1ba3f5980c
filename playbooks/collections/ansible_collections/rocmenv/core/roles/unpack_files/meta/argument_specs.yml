---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Unpack a bundle's directories in the store
    description:
      - Unpack a bundle's directories in the store.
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
          bundle:
            description: The bundle's path on this machine, and the sha256 of its payload.
            type: dict
            required: true
          moves:
            description: The path of each directory here, by its path on the machine that it came from.
            type: dict
            required: true
