"""Installs or removes the rocmenv command for a host's users."""

from __future__ import annotations

import compileall
import os
import re
import shutil
import sysconfig
import venv
from typing import Any

from ..module_utils.filesystem import remove_file, set_interpreter, write_atomically
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepResult, run, run_step

DOCUMENTATION = r"""
module: install_command
short_description: Install or remove the rocmenv command on a host
description:
  - Unpacks the step's archives into a new virtual environment, tries it, and only then replaces the old one and links
    it onto C(PATH). The archives are deleted. With none, the command is removed.
  - The role that documents its step is C(rocmenv.core.command).
  - In check mode it reports a change without looking, since a plan has this step only where it is needed.
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""

SCRIPT = "#!{home}/bin/python -I\nfrom rocmenv.__main__ import main\n\nmain()\n"
# Ansible reads its modules as text.
NEVER_IMPORTED = re.compile("/ansible/modules/")


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> StepResult:
    if check_mode:
        return {"changed": True}
    home, link = step["home"], step["link"]
    draft, old, program = f"{home}.new", f"{home}.old", f"{home}/bin/rocmenv"
    for leftover in (draft, old):
        shutil.rmtree(leftover, ignore_errors=True)
    try:
        if step["archives"]:
            _build(draft, step)
        if os.path.isdir(home):
            os.rename(home, old)
        if step["archives"]:
            os.rename(draft, home)
    finally:
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)
        for archive in step["archives"]:
            remove_file(archive)
    if link and os.path.islink(link) and (os.readlink(link) == program or not os.path.exists(link)):
        os.remove(link)
    if link and step["archives"]:
        os.makedirs(os.path.dirname(link), exist_ok=True)
        os.symlink(program, link)
    return {"changed": True}


def _build(draft: str, step: dict[str, Any]) -> None:
    venv.create(draft, symlinks=True)
    # Debian's own scheme adds "local", so the venv's layout is asked for by name.
    libraries = sysconfig.get_path("purelib", "posix_prefix", {"base": draft})
    for archive in step["archives"]:
        options = ["--no-same-owner", "--no-same-permissions", f"--directory={libraries}"]
        run(["tar", "--extract", "--gzip", f"--file={archive}", *options])
    # The controller's umask came along in the files' modes.
    run(["chmod", "--recursive", "u=rwX,go=rX", draft])
    for name in os.listdir(f"{libraries}/bin"):
        os.rename(f"{libraries}/bin/{name}", f"{draft}/bin/{name}")
        # A script names the controller's Python.
        set_interpreter(f"{draft}/bin/{name}", f"{step['home']}/bin/python")
    os.rmdir(f"{libraries}/bin")
    write_atomically(f"{draft}/bin/rocmenv", SCRIPT.format(home=step["home"]))
    os.chmod(f"{draft}/bin/rocmenv", 0o755)
    # Users cannot write here, and would compile every module and profile again on each call.
    compileall.compile_dir(libraries, quiet=2, rx=NEVER_IMPORTED)
    run([f"{draft}/bin/python", "-I", "-c", "import rocmenv.catalog.load as load; load.shipped_catalog()"])
    run([f"{draft}/bin/python", "-I", "-m", "rocmenv", "--version"])
    write_atomically(f"{draft}/stamp", step["stamp"])


if __name__ == "__main__":
    run_step(apply, "command")
