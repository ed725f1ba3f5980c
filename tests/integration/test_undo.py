"""Undoing with real apt, after the owner has made part of what rocmenv installed their own."""

import json

import pytest

from tests.lab.made_up import ENV, FIRMWARE, INSTALL, LAYER, build, names, publish, state
from tests.lab.shell import USER

MODULEFILE = "/etc/rocmenv/modulefiles/rocmenv/env"
HOST_LAYER = "rocmenv install --gpu gfx1030 --host-only --yes"


@pytest.fixture
def host(lab):
    return lab(LAYER, shortcuts=False)


def said(host, command, **how):
    done = host.run(command, env=ENV, **how)
    return " ".join((done.stdout + done.stderr).split())


def installed(host):
    return {name: version for name, version in host.packages().items() if " " not in version}


def with_old_firmware(host):
    build(host, "blobs", 1, files=["lib/firmware/amdgpu/old.bin"])
    host.run("dpkg --install /srv/repo/blobs_1_all.deb")
    build(host, "blobs", 2)
    publish(host)
    host.write("/etc/site/firmware.yaml", FIRMWARE)


def test_uninstall_leaves_what_was_edited_held_or_recommended_since(host):
    build(host, "earlier", 1, "Recommends: private\n")
    build(host, "later", 1, "Recommends: shared\n")
    publish(host)
    host.install("earlier")
    host.run("touch --date=yesterday /var/lib/dpkg/info/earlier.list")
    host.run(f"{INSTALL} one --usecase hip", env=ENV)
    host.install("later")
    host.run(f"apt-mark hold extra; echo mine >>/etc/tool-one.conf; echo '# mine' >>{MODULEFILE}")

    plan = json.loads(host.run("rocmenv uninstall env --dry-run --json", env=ENV).stdout)
    assert "Remove private, shared, tool-one" in [step["summary"] for step in plan["steps"]]
    assert "keeping extra: on hold (apt-mark hold)" in [note["message"] for note in plan["notes"]]
    words = said(host, "rocmenv uninstall env --yes")

    assert installed(host).keys() & {"extra", "shared", "private", "tool-one"} == {"extra", "shared"}
    assert (host.read("/etc/tool-one.conf"), host.read(MODULEFILE)[-7:]) == ("1\nmine\n", "# mine\n")
    assert ("private" in host.packages(), host.run("apt-mark showhold").stdout, names(host)) == (False, "extra\n", [])
    assert "kept shared: recommended by later" in words
    assert "you edited /etc/tool-one.conf" in words
    assert f"kept {MODULEFILE}" in words
    assert "extra" not in host.run("apt-get --simulate autoremove").stdout


@pytest.mark.exhaustive
def test_what_an_uninstall_spared_is_not_taken_by_a_later_rollback(host):
    host.run(f"{INSTALL} one", env=ENV)
    host.run("apt-mark manual private")
    assert "keeping private: marked as manually installed" in said(host, "rocmenv uninstall env --yes")
    host.install("tool-one")
    before = state(host)
    host.run("rocmenv rollback 1 --yes", env=ENV)
    assert state(host) == before


@pytest.mark.exhaustive
def test_an_update_keeps_firmware_and_does_not_keep_a_program(host):
    with_old_firmware(host)
    host.run(f"{HOST_LAYER}; {INSTALL} one", env=ENV)
    build(host, "blobs", 3)
    build(host, "tool-one", 2, "Depends: shared, private, extra\n")
    publish(host)
    host.run("apt-get --yes full-upgrade")

    assert "kept extra: not installed by rocmenv" in said(host, "rocmenv rollback --yes")
    assert "keeping blobs: it is at 3 now, and rocmenv installed 2" in said(host, "rocmenv rollback --yes")

    assert ("tool-one" in host.packages(), host.packages()["blobs"]) == (False, "3")
    assert host.run("rocmenv rollback --yes", env=ENV, check=False).returncode == 3


@pytest.mark.exhaustive
def test_an_install_names_the_held_package_that_is_in_its_way(host):
    host.install("shared")
    build(host, "shared", 2)
    build(host, "tool-two", 2, "Depends: shared (>= 2)\n")
    publish(host)
    host.run("apt-mark hold shared")
    before = state(host)
    assert "shared" in said(host, f"{INSTALL} two", check=False).partition("error:")[2]
    assert state(host) == before


@pytest.mark.exhaustive
def test_uninstall_all_leaves_the_machine_as_it_was(host):
    with_old_firmware(host)
    host.write("/etc/sudoers.d/free", f"{USER} ALL=NOPASSWD: ALL\n", mode=0o440)
    before = state(host), host.infra.user(USER).groups
    host.run(f"{HOST_LAYER}; {INSTALL} one; {INSTALL} two --name other; rocmenv use env --system", env=ENV, user=USER)
    assert "render" in host.infra.user(USER).groups

    host.write(".cache/rocmenv/targets/gfx1030", "", user=USER)

    words = said(host, "rocmenv uninstall --all --yes", user=USER)

    assert (state(host), host.infra.user(USER).groups) == before, words
    left = host.run("cd /var/lib/rocmenv; find . -type f ! -name '*lock' ! -name 'journal*'").stdout
    assert (left, names(host), host.run("ls .cache", user=USER).stdout) == ("", [], "")
    assert "Nothing to do" in said(host, "rocmenv uninstall --all --yes", user=USER)
    assert host.run("rocmenv rollback --yes", env=ENV, check=False).returncode == 3
    assert "uninstall --all" in host.run("rocmenv history", env=ENV).stdout.splitlines()[-1]
