"""Other Pythons and other releases of ansible-core than the tests' own."""

import os
import shutil
import subprocess

import uv

from tests.checkouts import CHECKOUT

# Taken before the tests get a home of their own, since the installers' settings and caches are in the real one.
INSTALLER_ENVIRONMENT = dict(os.environ)
UV = uv.find_uv_bin()


def run(*argv, cwd=CHECKOUT, env=INSTALLER_ENVIRONMENT):
    done = subprocess.run(argv, cwd=cwd, env=env, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
    return done.stdout


def provide_python(version, directory):
    """From conda-forge where micromamba is at hand, and otherwise as uv fetches it."""
    if shutil.which("micromamba"):
        run("micromamba", "create", "--yes", "--quiet", "-p", directory, "-c", "conda-forge", f"python={version}")
        return directory / "bin/python"
    run(UV, "python", "install", "--no-bin", "--install-dir", directory, version)
    return next(directory.glob("*/bin/python3"))


def make_venv(directory, python, *requirements):
    run(UV, "venv", "--python", python, directory)
    run(UV, "pip", "install", "--python", directory, "--compile-bytecode", *requirements)
    return directory
