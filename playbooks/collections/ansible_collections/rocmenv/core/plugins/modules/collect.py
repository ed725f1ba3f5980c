"""Runs rocmenv's collector, which the controller sends along, and changes nothing."""

from __future__ import annotations

import base64
import os
import sys
import tempfile

from ..module_utils.syslog import RedactingModule

DOCUMENTATION = r"""
module: collect
short_description: Read a host's files for the controller
description:
  - Runs rocmenv's collector, which the controller sends along, and returns the files and facts that it was asked for.
    M(rocmenv.core.survey) and M(rocmenv.core.facts) run it.
  - It changes nothing, and does the same in check mode.
options:
  collector:
    description: The collector's Python source, as a zip file in base64.
    type: str
    required: true
  questions:
    description: The shell patterns of the paths to C(look) at, C(list) and C(read), and the C(people) to look up.
    type: dict
    required: true
requirements:
  - Python 3.10 or later
author: The rocmenv project
"""

RETURN = r"""
answers:
  description: What was found, as JSON that is compressed with zlib and then in base64. It can hold a mirror's password.
  returned: success
  type: str
"""

OLDEST_PYTHON = (3, 10)


def main() -> None:
    spec = {"collector": {"type": "str", "required": True}, "questions": {"type": "dict", "required": True}}
    module = RedactingModule(argument_spec=spec, supports_check_mode=True)
    if sys.version_info < OLDEST_PYTHON:
        message = "this host has Python {}.{}, and rocmenv needs {}.{}".format(*sys.version_info[:2], *OLDEST_PYTHON)
        module.fail_json(code="python-too-old", msg=message, hint="point ansible_python_interpreter at a newer one")
    archive = _nameless_file()
    os.write(archive, base64.b64decode(module.params["collector"]))
    sys.path.insert(0, f"/proc/self/fd/{archive}")
    from rocmenv.fleet.collector import collect

    module.exit_json(changed=False, answers=collect(module.params["questions"]))


def _nameless_file() -> int:
    """Opens one in memory, so that a host with a full disk can still be read. Conda's Python lacks that call."""
    if hasattr(os, "memfd_create"):
        return os.memfd_create("collector")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


if __name__ == "__main__":
    main()
