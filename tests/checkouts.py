"""Copies of the checkout, for tests that install or move it."""

import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]


def copy_checkout(destination):
    """What a clone would hold, with the edits that are not committed yet."""
    git = ["git", "-c", "safe.directory=*", "ls-files", "--cached", "--others", "--exclude-standard", "-z"]
    for name in subprocess.run(git, cwd=CHECKOUT, check=True, capture_output=True, text=True).stdout.split("\0"):
        if (CHECKOUT / name).is_file() or (CHECKOUT / name).is_symlink():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, destination / name, follow_symlinks=False)
    return destination
