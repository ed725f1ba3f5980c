---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Load the image of a bundle
    description:
      - Load the image of a bundle.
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
            description: The name that the image gets.
            type: str
            required: true
          bundle:
            description: The bundle's path on this machine, and the sha256 of its payload.
            type: dict
            required: true
          tree:
            description: The name under which a user's image is unpacked, if Podman would copy it for each run.
            type: str
