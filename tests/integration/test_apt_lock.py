"""rocmenv waits for whoever holds apt's lock, and says who that is."""

import json
import subprocess

import pytest

from tests.lab.layers import DEBIAN_13
from tests.lab.made_up import ENV, INSTALL, LAYER, build, names, prepare, publish
from tests.lab.shell import USER

UNATTENDED = DEBIAN_13.derive("unattended", "unattended-upgrades", setup=prepare, inputs=("tests/lab/made_up.py",))
SETTINGS = 'Unattended-Upgrade::Origins-Pattern { "origin=*"; };\nDPkg::Lock::Timeout "1";\n'
SLOW = "#!/bin/sh\ntouch /run/configuring\nuntil [ -e /run/go-on ]; do sleep 0.1; done\n"


def offer_slow_update(host):
    host.install("extra")
    build(host, "extra", 2)
    host.write("/tmp/extra-2/DEBIAN/postinst", SLOW, mode=0o755)
    host.run("dpkg-deb --build /tmp/extra-2 /srv/repo/extra_2_all.deb")
    publish(host)


def install_behind(host, holder_command):
    """Starts an install while the holder's dpkg is at work, and gives the line in which it says that it waits."""
    with host.start(holder_command, stdout=subprocess.DEVNULL) as holder:
        try:
            host.run("until [ -e /run/configuring ]; do sleep 0.1; done", timeout=300)
            assert host.packages()["extra"] == "2 half-configured"
            plan = json.loads(host.run(f"{INSTALL} one --dry-run --json", env=ENV, user=USER).stdout)
            assert "apt-busy" in [note["id"] for note in plan["notes"]]
            install = host.start(f"{INSTALL} one", env=ENV, stderr=subprocess.PIPE, text=True)
            waiting = next(line for line in install.stderr if line.startswith(("Waiting", "error")))
            # Well past apt's own timeout.
            with pytest.raises(subprocess.TimeoutExpired):
                install.wait(3)
        finally:
            host.write("/run/go-on", "")
        _, rest = install.communicate()
    assert (holder.returncode, install.returncode) == (0, 0), rest
    assert (names(host), host.packages()["extra"], host.run("dpkg --audit").stdout) == (["env"], "2", "")
    return waiting


@pytest.mark.exhaustive
def test_unattended_upgrades_is_waited_for(lab):
    host = lab(UNATTENDED, shortcuts=False)
    host.write("/etc/apt/apt.conf.d/99test", SETTINGS)
    offer_slow_update(host)
    assert install_behind(host, ["unattended-upgrade"]).startswith("Waiting for unattended-upgrades (process ")


def test_an_upgrade_in_progress_is_waited_for(lab):
    host = lab(LAYER, shortcuts=False)
    host.write("/etc/apt/apt.conf.d/99test", SETTINGS)
    offer_slow_update(host)
    assert install_behind(host, ["apt-get", "--yes", "upgrade"]).startswith("Waiting for apt-get (process ")
