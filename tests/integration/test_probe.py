"""What the probe finds out on a real host, as it arrives in a report."""

import gzip

import pytest

from rocmenv.machine.read import read_machine
from tests.lab.layers import DEBIAN_13
from tests.lab.shell import PASSWORD, USER
from tests.lab.simulated.cards import plug
from tests.machines import shipped_catalog

REPORT = "/tmp/report.tar.gz"
# Runs its arguments under a filter that answers unshare(2) with EPERM, as Docker's default profile does.
FORBID_UNSHARE = """
import ctypes, os, struct, sys
LOAD_CALL, IF_EQUAL, RETURN, UNSHARE, EPERM, ALLOW = 0x20, 0x15, 0x06, 272, 0x50001, 0x7FFF0000
NO_NEW_PRIVS, SECCOMP, FILTER = 38, 22, 2
rules = [(LOAD_CALL, 0, 0, 0), (IF_EQUAL, 0, 1, UNSHARE), (RETURN, 0, 0, EPERM), (RETURN, 0, 0, ALLOW)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
prctl = ctypes.CDLL(None).prctl
assert prctl(NO_NEW_PRIVS, 1, 0, 0, 0) == 0
assert prctl(SECCOMP, FILTER, struct.pack("HP", len(rules), ctypes.addressof(code)), 0, 0) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.fixture
def host(lab):
    return lab(DEBIAN_13)


def probe(host, user="root", prefix=""):
    host.run(["rm", "-f", REPORT])
    host.run(f"{prefix} $(command -v rocmenv) report -o {REPORT}", user=user)
    return read_machine(shipped_catalog(), str(host.path(REPORT)))


def test_a_user_gains_access_by_joining_the_devices_group(host):
    plug(host, "gfx1030")
    machine = probe(host, USER)
    assert (machine.system.base, machine.apt.archive.suite, machine.gpus[0].target) == ("trixie", "trixie", "gfx1030")
    probed = machine.probed
    assert (probed.privilege, probed.containers_blocked, set(probed.stores)) == (
        "sudo",
        None,
        {"machine", "user"},
    )
    assert (probed.devices["/dev/kfd"].group, probed.devices["/dev/kfd"].accessible) == ("render", False)
    assert USER.encode() not in gzip.decompress(host.path(REPORT).read_bytes())
    under_sudo = probe(host, USER, f"echo {PASSWORD} | sudo -S").probed
    assert (under_sudo.privilege, set(under_sudo.stores)) == ("root", {"machine"})
    assert (under_sudo.account, under_sudo.devices) == (probed.account, probed.devices)
    # The login in progress does not have a group that was added during it.
    joining = f"echo {PASSWORD} | sudo -S usermod -aG render {USER}; echo {PASSWORD} | sudo -S"
    account = probe(host, USER, joining).probed.account
    assert ("render" in account.groups, "render" in account.session_groups) == (True, False)
    assert probe(host, USER).probed.devices["/dev/kfd"].accessible


def test_sudo_counts_only_for_those_who_may_use_it(host):
    host.run(["useradd", "--create-home", "guest"])
    probed = probe(host, "guest").probed
    assert probed.privilege == "none"
    host.write("/etc/sudoers.d/guest", "guest ALL=(ALL) ALL\n", mode=0o440)
    assert probe(host, "guest").probed.privilege == "sudo"
    assert probe(host, "guest", "setpriv --no-new-privs").probed.privilege == "none"


def test_root_can_run_an_engine_only_with_cap_sys_admin(host, lab):
    probed = probe(host).probed
    assert (probed.account, probed.containers_blocked) == (None, None)
    assert "CAP_SYS_ADMIN" in probe(lab(DEBIAN_13, sys_admin=False)).probed.containers_blocked


def test_a_user_who_cannot_make_user_namespaces(host):
    # The limit is set in a namespace of its own, so that the machine that runs the test keeps its own.
    confine = 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"'
    prefix = f"unshare --map-current-user --keep-caps sh -c '{confine}' -"
    assert "max_user_namespaces is 0" in probe(host, USER, prefix).probed.containers_blocked


@pytest.mark.parametrize("user", ["root", USER])
def test_a_seccomp_filter_that_forbids_namespaces(host, user):
    host.write("/srv/forbid-unshare", FORBID_UNSHARE)
    assert "seccomp" in probe(host, user, "python3 /srv/forbid-unshare").probed.containers_blocked
