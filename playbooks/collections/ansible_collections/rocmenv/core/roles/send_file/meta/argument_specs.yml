---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Send a file from the controller
    description:
      - Send a file from the controller.
      - A later step deletes it from the host.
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
          source:
            description: The file on the controller. It is empty in check mode, where none is built.
            type: str
            required: true
          destination:
            description: Its path on the host.
            type: str
            required: true
