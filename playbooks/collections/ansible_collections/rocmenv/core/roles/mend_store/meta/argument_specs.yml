---
# Generated from rocmenv/planning/steps.py: python -m tools.generate
argument_specs:
  main:
    short_description: Mend a damaged file of the store
    description:
      - Mend a damaged file of the store.
      - The damaged file is kept under damaged/.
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
          part:
            description: What is damaged.
            type: str
            choices:
              - default
              - directory
              - journal
              - record
            required: true
          path:
            description: Where it is, below the store.
            type: str
            required: true
          has_copy:
            description: Whether the journal's copy is sound.
            type: bool
          bad_runs:
            description: The places in the journal's history to leave out.
            type: list
            elements: int
          needs:
            description: The packages and files that each owner needs. With it, apt's history makes up for a lost
              journal.
            type: dict
