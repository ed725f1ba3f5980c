"""bin/rocmenv, with Debian's own Python, which has neither pip nor ensurepip."""

import subprocess

import pytest

from rocmenv import __version__
from tests.lab.layers import DEBIAN_13
from tests.lab.shell import USER

HOME = f"/home/{USER}"
CLONE = f"{HOME}/it's a clone"
LINK = f"{HOME}/.local/bin/rocmenv"
SETTING_UP = "Setting up"
NO_INDEX = {"PIP_INDEX_URL": "http://127.0.0.1:9/simple", "PIP_RETRIES": "0"}


def version(host, command=f"{CLONE}/bin/rocmenv", user=USER, **how):
    """Gives the messages. The data must be the same whether or not a set-up came first."""
    done = host.run([command, "--version"], user=user, **how)
    assert done.stdout == f"rocmenv {__version__}\n"
    return done.stderr


@pytest.fixture(scope="module")
def first_runs(module_lab):
    """Two at once, by a user who cannot become root, on a machine with no package lists."""
    host = module_lab(DEBIAN_13, rocmenv=False)
    host.run(f"rm -r /var/lib/apt/lists/*; gpasswd --delete {USER} sudo")
    host.copy_checkout(CLONE, USER)
    before = host.packages()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    runs = [host.start([f"{CLONE}/bin/rocmenv", "--version"], user=USER, **pipes) for _ in range(2)]
    return host, before, [run.communicate() for run in runs]


@pytest.fixture
def host(first_runs):
    return first_runs[0]


def test_first_runs_set_up_once_and_install_no_package(first_runs):
    host, before, outputs = first_runs
    assert [data for data, _ in outputs] == [f"rocmenv {__version__}\n"] * 2, outputs
    assert sum(SETTING_UP in messages for _, messages in outputs) == 1
    assert any(f'export PATH={HOME}/.local/bin:"$PATH"' in messages for _, messages in outputs)
    assert host.packages() == before


def test_later_runs_are_silent_also_through_the_link_and_after_a_login(host):
    assert version(host, env=NO_INDEX) == ""
    assert version(host, LINK, cwd="/") == ""
    assert __version__ in host.run(["bash", "--login", "-c", "rocmenv --version"], user=USER).stdout


def test_pythonpath_cannot_replace_a_dependency(host):
    host.write(f"{HOME}/modules/typer.py", "raise SystemExit(9)", user=USER)
    assert version(host, env={"PYTHONPATH": f"{HOME}/modules"}) == ""


def test_root_uses_the_owners_set_up_and_leaves_no_file_in_it(host):
    host.run(["find", CLONE, "-name", "__pycache__", "-not", "-path", "*/.venv/*", "-exec", "rm", "-r", "{}", "+"])
    assert version(host, user="root", env=NO_INDEX) == ""
    assert host.run(["find", CLONE, "-user", "root"]).stdout == ""


def test_an_update_that_fails_leaves_the_earlier_set_up_usable(host):
    host.run("cp pyproject.toml ../kept; echo >>pyproject.toml", user=USER, cwd=CLONE)
    assert host.run("bin/rocmenv --version", user=USER, cwd=CLONE, env=NO_INDEX, check=False).returncode == 1
    host.run("mv ../kept pyproject.toml", user=USER, cwd=CLONE)
    assert version(host, env=NO_INDEX) == ""


def test_changed_pyproject_is_installed_and_anothers_command_stays(host):
    host.run(f"rm {LINK}", user=USER)
    host.write(LINK, "mine", user=USER)
    host.run(["sed", "-i", 's/^dependencies = \\[/&"six",/', f"{CLONE}/pyproject.toml"], user=USER)
    assert "export PATH=" in version(host)
    host.run([f"{CLONE}/.venv/bin/python", "-c", "import six"], user=USER)
    assert host.read(LINK) == "mine"
    assert version(host) == ""


@pytest.mark.parametrize(
    "damage",
    [
        'cd ..; mv "$OLDPWD" moved; cd moved',
        "ln -sf /usr/bin/python3.9 .venv/bin/python",
        "rm -r .venv/lib",
        "rm .venv/bin/rocmenv",
    ],
)
def test_a_moved_or_broken_set_up_is_noticed(host, damage):
    """Python is hidden, so that the set-up stops as soon as it has begun."""
    script = f"""
        cp -a "$1" /tmp/kept; cd "$1"; {damage}
        bin/rocmenv --version || true
        rm -rf "$PWD"; mv /tmp/kept "$1"
    """
    hidden = 'mount --bind /bin/false "$(readlink -f /usr/bin/python3)"; exec runuser -u "$0" -- sh -ec "$@"'
    done = host.run(["unshare", "--mount", "sh", "-ec", hidden, USER, script, "sh", CLONE])
    assert SETTING_UP in done.stderr
    assert version(host) == ""


def test_a_directory_that_is_no_environment_is_left_alone(host):
    host.copy_checkout(f"{HOME}/other", USER)
    host.write(f"{HOME}/other/.venv/notes", "mine", user=USER)
    done = host.run("other/bin/rocmenv --version", user=USER, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "is in the way" in done.stderr
    assert host.read(f"{HOME}/other/.venv/notes") == "mine"


def test_without_python_a_read_only_checkout_is_set_up_once_root_agrees(lab):
    host = lab(DEBIAN_13, rocmenv=False)
    host.run("apt-get purge --yes --autoremove python3; rm -r /var/lib/apt/lists/*")
    before = host.packages()
    host.copy_checkout("/opt/clone")
    host.run("mount -o bind,ro /opt/clone /opt/clone")

    refused = host.run("/opt/clone/bin/rocmenv install --yes --dry-run", check=False)
    assert refused.returncode == 1
    assert "hint: run as root: apt-get update && apt-get install" in refused.stderr
    assert host.packages() == before

    offline = host.run("/opt/clone/bin/rocmenv install --yes", env=NO_INDEX, check=False)
    assert (offline.returncode, offline.stdout) == (1, "")
    assert "error: pip could not install" in offline.stderr
    assert host.infra.package("python3").is_installed

    assert "now on your PATH" in version(host, "/opt/clone/bin/rocmenv", user="root")
    assert version(host, "rocmenv", user="root") == ""
