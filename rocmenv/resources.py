"""Finds the data directories that ship with rocmenv."""

import sys
from pathlib import Path
from typing import Literal


def shipped_directory(name: Literal["profiles", "playbooks"]) -> Path:
    """The path of a data directory: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).resolve().parent
    packaged = package / "data" / name
    return packaged if packaged.is_dir() else package.parent / name


def collection_directory() -> Path:
    """The source of the Ansible collection rocmenv.core, where Ansible finds it beside the playbooks."""
    return shipped_directory("playbooks") / "collections/ansible_collections/rocmenv/core"


def add_collection_to_path() -> None:
    """Makes the collection's module_utils importable without Ansible, ahead of any other installed version."""
    collections = str(shipped_directory("playbooks") / "collections")
    if sys.path[:1] != [collections]:
        sys.path.insert(0, collections)
