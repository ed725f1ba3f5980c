"""Keeps the Python packages that a user installs in a container. installer/own_packages.py is the other half."""

from __future__ import annotations

import os

from rocmenv.environments import store
from rocmenv.environments.container.view import Shares, with_system_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def directory_name(environment: str) -> str:
    """The directory's name under a store's venvs/. No environment's name holds an @."""
    return f"{environment}@container"


def with_own_packages(name: str, variables: Mapping[str, str]) -> tuple[Mapping[str, str], Shares]:
    """The container's variables with the user's programs on PATH, and the mount of the user's packages.

    A container with no virtual environment gets neither, nor does a user who cannot write to their store.
    """
    image = variables.get("VIRTUAL_ENV")
    if not image:
        return variables, {}
    kept = os.path.join(store.own_directory(), "venvs", directory_name(name))
    try:
        os.makedirs(kept, exist_ok=True)
    except OSError:
        return variables, {}
    inside = f"{os.path.dirname(image)}/own"
    # After the image's, whose Python sees both.
    path = with_system_path(variables)["PATH"].replace(f"{image}/bin", f"{image}/bin:{inside}/bin")
    return {**variables, "PATH": path}, {inside: (kept, False)}
