"""Many builds in a row on a busy machine, where rootless Podman 5.4 cleans up a container after `run` has returned."""

import contextlib
import os
import subprocess

import pytest

from tests.lab import images
from tests.lab.images import RX_580, install
from tests.lab.layers import DEBIAN_13_PODMAN

BUILDS = 30


@contextlib.contextmanager
def busy_cores():
    """Adds to the machine's own load until more processes want to run than there are cores."""
    with contextlib.ExitStack() as running:
        for _ in range(os.cpu_count() + 1 - int(os.getloadavg()[0])):
            spinner = running.enter_context(subprocess.Popen(["setpriv", "--pdeathsig=KILL", "sha1sum", "/dev/zero"]))
            running.callback(spinner.kill)
        yield


@pytest.mark.exhaustive
def test_thirty_builds_in_a_row_under_load(lab):
    host = lab(DEBIAN_13_PODMAN)
    site = images.small_release(host)
    install(host, *RX_580, env=site)
    # Asking for a package that the image has already makes a new recipe, with nothing more to download.
    packages = list(images.lock(host, "gfx803")["packages"])[:BUILDS]
    built = set()
    for package in packages:
        with busy_cores():
            done = install(host, *RX_580, "--package", package, env=site)
        assert "Build an image" in done.stderr
        assert "nothing had to be built" not in done.stderr
        built.add(images.environments(host)["gfx803"]["details"]["image"])
    assert len(built) == BUILDS
    assert "libhsakmt1" in images.lock(host, "gfx803")["packages"]
