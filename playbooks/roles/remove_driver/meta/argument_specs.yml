---
argument_specs:
  main:
    short_description: Remove the vendor's kernel driver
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
            description: Who holds the driver's packages and sources.
            type: str
            required: true
          remove:
            description: The packages to remove, unless something else needs them.
            type: list
            elements: str
            required: true
          driver:
            description: Those of them that must go.
            type: list
            elements: str
            required: true
          restore:
            description: Empty, since the driver replaces no package.
            type: list
            elements: str
            required: true
          release:
            description: True, since the owner gives up everything.
            type: bool
            required: true
          keep:
            description: Packages that the owner gives up, and that stay with the marks that they have.
            type: list
            elements: str
          versions:
            description: The version of each package that the plan was made for. Another one stops the step.
            type: dict
          other_owners:
            description: More owners, whose packages and files go in the same transaction.
            type: list
            elements: str
