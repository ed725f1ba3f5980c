---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Install and remove an environment's workloads
    description:
      - Install and remove an environment's workloads.
      - Those of the plan that are missing are installed, and all others are removed.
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
          plan:
            description: The workloads that must be there, with their recipes and directories.
            type: dict
            required: true
          installer:
            description: The source of the program that carries that plan out, by path.
            type: dict
            required: true
          discard_on_failure:
            description: Whether a failure also takes the virtual environment away.
            type: bool
