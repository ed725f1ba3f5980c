"""The main job from an installation outside the checkout, for users whose machines are set up otherwise."""

import shutil

import pytest
import uv

from tests.lab import journey
from tests.lab.layers import DEBIAN_12_PODMAN, DEBIAN_13
from tests.lab.shell import PASSWORD, USER

pytestmark = pytest.mark.exhaustive

HOME = "/home/Ada L"
MOVE_HOME = f"install -d -o {USER} -g {USER} -m 700 '{HOME}'; usermod --home '{HOME}' {USER}"
# Debian keeps sudo-rs out of the way of the sudo that it installs by default.
SUDO_RS_AND_GERMAN = """
cp --preserve=mode --remove-destination "$(readlink -f /usr/lib/cargo/bin/sudo)" /usr/bin/sudo
echo 'de_DE.UTF-8 UTF-8' >/etc/locale.gen; locale-gen
"""
SETTINGS = f"export HOME='{HOME}' LANG=de_DE.UTF-8 LANGUAGE=de; PATH=$HOME/.local/bin:$PATH; umask 077; cd; "
BUILD = f"cp {journey.PROGRAMS}/scale.hip .; rocmenv run -- hipcc --offload-arch=gfx1030 scale.hip -lrocblas -o scale"


def with_uv_and_source(host):
    shutil.copy(uv.find_uv_bin(), host.path("/usr/local/bin/uv"))
    host.copy_checkout("/srv/source", user="root")
    host.run(["chown", "-R", USER, "/srv/source"])
    return host


def test_a_git_url_with_sudo_rs_in_german_under_umask_077_in_a_home_with_a_space(lab):
    host = with_uv_and_source(lab(DEBIAN_13.derive("awkward", "sudo-rs", "locales", "git"), rocmenv=False))
    host.run(SUDO_RS_AND_GERMAN + MOVE_HOME)
    assert "sudo-rs" in host.run("sudo --version 2>&1").stdout
    assert "Paketlisten" in host.run(SETTINGS + "apt-get check").stdout
    commit = "git init; git add .; git -c user.name=Test -c user.email=test@example.invalid commit --message=All"
    host.run(commit, user=USER, cwd="/srv/source")
    host.run(SETTINGS + "uv tool install git+file:///srv/source; rm -rf /srv/source/*", user=USER, cwd="/")

    terminal = host.terminal(SETTINGS + " ".join(journey.INSTALL), user=USER, cwd="/")
    terminal.expect(r"(?i)passwor[dt]")
    terminal.sendline(PASSWORD)
    shown = terminal.read()
    assert terminal.wait() == 0, shown

    host.run(SETTINGS + BUILD, user=USER, cwd="/")
    host.run("useradd --create-home other")
    host.run("/usr/bin/find /var/lib/rocmenv/environments /etc/apt/*.d -type f -exec cat {} +", user="other")
    assert host.run(["find", HOME, "-not", "-user", USER]).stdout == ""


def test_a_wheel_with_the_oldest_ansible_builds_a_container(lab):
    host = with_uv_and_source(lab(DEBIAN_12_PODMAN, rocmenv=False))
    host.run(MOVE_HOME)
    host.run(f"echo '{USER} ALL=NOPASSWD: ALL' >/etc/sudoers.d/lab")
    # An engine's overlays need a real disk beneath them.
    settings = SETTINGS.replace("de_DE", "C") + "export XDG_DATA_HOME='/var/tmp/my data/share'; "
    settings += "PATH='/var/tmp/my data/bin':$PATH; "
    install = "uv build --wheel -o . /srv/source; uv tool install --with 'ansible-core==2.17.*' rocmenv-*.whl"
    host.run(settings + install + "; rm -rf /srv/source/*", user=USER, cwd="/")

    host.run(settings + " ".join(journey.INSTALL), user=USER, cwd="/")

    assert "container" in host.run(settings + "rocmenv list", user=USER, cwd="/").stdout
    host.run(settings + BUILD, user=USER, cwd="/")
