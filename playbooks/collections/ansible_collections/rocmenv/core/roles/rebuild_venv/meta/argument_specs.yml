---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Rebuild a virtual environment, with its workloads and the packages that were added to it
    description:
      - Rebuild a virtual environment, with its workloads and the packages that were added to it.
      - It does the work of install_wheels and set_workloads in one step, so that a failure of either loses nothing.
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
          wheels:
            description: ROCm's wheels, as install_wheels takes them. Empty where it holds only workloads.
            type: dict
            required: true
          plan:
            description: The workloads that must be there, with their recipes and directories.
            type: dict
            required: true
          installer:
            description: The source of the program that carries that plan out, by path.
            type: dict
            required: true
          finish_again:
            description: The workloads whose links and launchers are made again.
            type: list
            elements: str
            required: true
          predecessor:
            description: A virtual environment in another directory, whose added packages this one takes over.
            type: str
