"""Finds the data directories that ship with rocmenv."""

from pathlib import Path
from typing import Literal


def shipped_directory(name: Literal["profiles", "playbooks"]) -> Path:
    """A wheel holds the directory inside the package; a checkout holds it beside the package."""
    package = Path(__file__).resolve().parent
    packaged = package / "data" / name
    return packaged if packaged.is_dir() else package.parent / name


def collection_directory() -> Path:
    """The source of the Ansible collection rocmenv.core, where Ansible finds it beside the playbooks."""
    return shipped_directory("playbooks") / "collections/ansible_collections/rocmenv/core"
