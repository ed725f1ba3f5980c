---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Unpack an image for every user
    description:
      - Unpack an image for every user.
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
          engine:
            description: The engine's command, with its global options.
            type: list
            elements: str
            required: true
          image:
            description: The image's name.
            type: str
            required: true
          tree:
            description: The directory's name under the store's trees/.
            type: str
            required: true
