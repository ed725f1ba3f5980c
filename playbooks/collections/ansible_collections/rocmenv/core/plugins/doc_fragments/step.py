"""The documentation that every module which applies a step shares."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  step:
    description:
      - The step of the plan. Its keys are those of C(rocmenv_step) in the role of the same name.
      - C(ansible-doc -t role rocmenv.core.NAME) lists them.
    type: dict
    required: true
  run:
    description: The run that the journal files this step under. All steps of one command have the same.
    type: dict
    required: true
    suboptions:
      id:
        description: Tells this run from all others.
        type: str
        required: true
      action:
        description: The kind of command, such as V(install).
        type: str
        required: true
      title:
        description: What the history calls the run. A run with the title of an interrupted last one continues that.
        type: str
        required: true
      store:
        description: The directory that holds the journal and the environments, such as V(/var/lib/rocmenv).
        type: str
        required: true
      python:
        description: An interpreter on the host that has rocmenv and uv, for the roles that install Python packages.
        type: str
      caller:
        description: Who gave the command, as another that waits for the store's lock is told.
        type: str
requirements:
  - Python 3.10 or later
notes:
  - rocmenv plans the steps. A play of your own needs only the role C(rocmenv.core.install).
  - The result has C(notes) for the user, and in C(transcript) each program that was run, with its output.
  - A failure has a stable C(code), and usually a C(hint). C(refused) says that nothing was changed, and C(unavailable)
    names a source that the next plan should avoid.
  - The arguments go to the host's syslog without the texts of files, and with only the host of an address.
"""
