---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Install or remove the rocmenv command
    description:
      - Install or remove the rocmenv command.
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
          archives:
            description: Files on the host that hold rocmenv and its libraries. With none, the command is removed.
            type: list
            elements: str
            required: true
          stamp:
            description: Says which version this is.
            type: str
            required: true
          home:
            description: The directory of its virtual environment.
            type: str
          link:
            description: Where it goes on PATH, unless something else has that name.
            type: str
