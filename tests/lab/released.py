"""The released rocmenv, from the repository's history, beside today's in a throwaway host."""

import subprocess
import tarfile

import pytest

from tests.checkouts import CHECKOUT
from tests.lab.host import VENV

RELEASE = "a2b0137"
HOME = "/srv/released"


def install_released(host):
    """Returns the command. It runs its own code and playbooks, with the libraries of today's."""
    git = ["git", "-c", "safe.directory=*", "-C", CHECKOUT]
    if subprocess.run([*git, "cat-file", "-e", RELEASE], capture_output=True).returncode:
        pytest.skip(f"this clone lacks the commit {RELEASE}")
    archive = subprocess.Popen([*git, "archive", RELEASE, "rocmenv", "playbooks", "profiles"], stdout=subprocess.PIPE)
    with archive, tarfile.open(fileobj=archive.stdout, mode="r|") as source:
        for member in (each for each in source if each.isfile()):
            path = host.path(f"{HOME}/source/{member.name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(source.extractfile(member).read())
    script = f"""
        python3 -m venv --without-pip {HOME}/venv
        printf '%s\\n' {HOME}/source {VENV}/lib/*/site-packages >$(echo {HOME}/venv/lib/*/site-packages)/released.pth
        ln -s {VENV}/bin/ansible-playbook {VENV}/bin/uv {HOME}/venv/bin
        {HOME}/venv/bin/python -Ic 'import rocmenv; print(rocmenv.__file__)'
    """
    assert host.run(script).stdout.startswith(f"{HOME}/source/")
    return f"{HOME}/venv/bin/python -Im rocmenv"
