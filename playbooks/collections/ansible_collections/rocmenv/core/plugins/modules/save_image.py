"""Writes an image as a bundle's payload, for the controller of a fleet to fetch."""

from __future__ import annotations

import hashlib
import os
import subprocess
import zipfile
from typing import Any

from ..module_utils.bundle import CHUNK, PAYLOAD
from ..module_utils.engine import Engine
from ..module_utils.journal import JournalFile
from ..module_utils.step import StepError, StepResult, run_step

DOCUMENTATION = r"""
module: save_image
short_description: Write a container image to a file, for the controller to fetch
description:
  - Writes a zip file that M(rocmenv.core.load_image) can load on another host. M(rocmenv.core.provide_image) runs it,
    and it has no role of its own.
  - It never reports a change, and in check mode it writes the file all the same.
options:
  step:
    description: What to save, and where.
    type: dict
    required: true
    suboptions:
      engine:
        description: The engine's command, with its global options.
        type: list
        elements: str
        required: true
      image:
        description: The image's name.
        type: str
        required: true
      path:
        description: The file to create. It gets the owner of its directory.
        type: str
        required: true
extends_documentation_fragment: rocmenv.core.step
author: The rocmenv project
"""

RETURN = r"""
sha256:
  description: The SHA-256 of the payload in the file.
  returned: success
  type: str
"""


class SavedImage(StepResult):
    sha256: str


def apply(step: dict[str, Any], journal: JournalFile, check_mode: bool) -> SavedImage:
    engine = Engine(step, journal.store)
    # Saved by its id, it brings no name along.
    command = [*engine.command, "save", engine.inspect(step["image"], "{{.Id}}")]
    digest = hashlib.sha256()
    with (
        open(step["path"], "xb") as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle,
        bundle.open(PAYLOAD, "w", force_zip64=True) as member,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as save,
    ):
        os.fchown(file.fileno(), os.stat(os.path.dirname(step["path"])).st_uid, -1)
        assert save.stdout
        while chunk := save.stdout.read(CHUNK):
            digest.update(chunk)
            member.write(chunk)
    if save.returncode:
        raise StepError("save-failed", f"{engine.name} cannot save the image", f"try: {' '.join(command)} >/dev/null")
    return {"changed": False, "sha256": digest.hexdigest()}


if __name__ == "__main__":
    run_step(apply)
