"""A virtual environment of the user's beside an environment that has its own, with real shells and the real uv."""

import os
import shlex
import subprocess
import sys

import pytest
import uv

from rocmenv.environments import launch, user_venv
from rocmenv.environments.hook import hook_code
from rocmenv.environments.project_torch import torch_notice
from tests.environments.test_hook import PROMPT
from tests.environments.world import ROCMENV, install, project, record, shell_command, write
from tests.standins.workloads import StandInWithWorkloads

RUN = f"{shlex.join(ROCMENV)} run --"
SITE = "lib/python{}.{}/site-packages".format(*sys.version_info)


@pytest.fixture
def ours(tmp_path, monkeypatch):
    """The guarded virtual environment of `torch`, which the directory a selects. b selects `plain`."""
    path = tmp_path.joinpath(os.environ["ROCMENV_HOME"], "machine/venvs/torch-7.2.4")
    for each in (path, tmp_path / "mine"):
        # Python 3.10 would name the tests' own virtual environment as the new one's home.
        subprocess.run([os.path.realpath(sys.executable), "-Im", "venv", "--without-pip", each], check=True)
    (path / "bin/uv").symlink_to(uv.find_uv_bin())
    guard = str(write(path / user_venv.CONSTRAINTS, "torch==2.9.1+rocm6.3\n"))
    write(path / "pip.conf", f"[install]\nconstraint = {guard}\n")
    variables = {"VIRTUAL_ENV": str(path), "PATH": f"{path}/bin", "PIP_CONSTRAINT": guard, "UV_CONSTRAINT": guard}
    project(tmp_path / "a", install("torch", variables=variables)["name"])
    project(tmp_path / "b", install("plain")["name"])
    for name in [name for name in os.environ if name.startswith(("UV_", "PIP_", "VIRTUAL_ENV"))]:
        monkeypatch.delenv(name)
    return path


def script(shell, tmp_path, *lines):
    activate = f"source {tmp_path}/mine/bin/activate{'.fish' * (shell == 'fish')}"
    text = "\n".join([hook_code(shell), PROMPT[shell], *lines]).replace("ACTIVATE", activate)
    command = [*shell_command(shell), write(tmp_path / "script", text)]
    done = subprocess.run(command, env=os.environ | {"PWD": str(tmp_path)}, capture_output=True, text=True, check=False)
    assert done.stderr == ""
    return done.stdout


@pytest.mark.parametrize("shell", ["bash", *(pytest.param(each, marks=pytest.mark.slow) for each in ("zsh", "fish"))])
@pytest.mark.parametrize("order", ["ACTIVATE; prompt; cd a", "cd a; ACTIVATE; prompt"])
def test_the_users_stays_first_and_deactivate_leaves_nothing_behind(ours, tmp_path, shell, order):
    show = "sh -c 'echo ${PATH%%:*} $(hipcc) $VIRTUAL_ENV $PIP_CONSTRAINT $UV_CONSTRAINT'"
    lines = [order, show, "cd ../b", show, "cd ../a; deactivate; prompt", "sh -c 'command -v python; hipcc'"]
    lines += ["ACTIVATE; prompt; cd ../b; deactivate; prompt; cd ..", "printenv PATH VIRTUAL_ENV UV_CONSTRAINT"]
    mine = tmp_path / "mine"
    assert script(shell, tmp_path, *lines).splitlines() == [
        f"{mine}/bin torch {mine}",
        f"{mine}/bin plain {mine}",
        f"{ours}/bin/python",
        "torch",
        os.environ["PATH"],
    ]


@pytest.mark.parametrize("order", ["ACTIVATE; cd a", "cd a; ACTIVATE"])
def test_run_and_shell_keep_it_first(ours, tmp_path, order):
    show = "python -c 'import sys; print(sys.prefix)'"
    in_shell = f'echo "{show}" | SHELL=bash {shlex.join(ROCMENV)} shell 2>/dev/null'
    assert script("bash", tmp_path, order, f"{RUN} {show}", in_shell) == f"{tmp_path}/mine\n" * 2


def test_rocmenvs_own_checks_still_get_the_environments_python(ours, tmp_path):
    environ = {"VIRTUAL_ENV": f"{tmp_path}/mine", "PATH": f"{tmp_path}/mine/bin:/usr/bin"}
    environment = record("e", "/usr", variables={"VIRTUAL_ENV": str(ours), "PATH": f"{ours}/bin"})
    assert launch.command_for(environment, ["python"], environ)[1]["PATH"].startswith(f"{ours}/bin:")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "is_held"),
    [
        ("uv pip install --dry-run torch", True),
        ("uv -q pip install --dry-run --python $VIRTUAL_ENV/bin/python torch", True),
        ("PIP --python $VIRTUAL_ENV/bin/python install --dry-run torch", True),
        ("PIP --python ../mine/bin/python install --dry-run torch", False),
        ("uv pip install --dry-run --python ../mine torch", False),
        ("uv pip install --target here torch", False),
        ("ACTIVATE; uv pip install --dry-run torch", False),
        ("uv init --bare --no-workspace; uv add --no-sync torch", False),
        ("uv tool run --with torch python -c ''", False),
    ],
)
def test_the_guard_holds_its_own_virtual_environment_alone(ours, tmp_path, line, is_held):
    with StandInWithWorkloads() as server:
        indexes = f"export UV_DEFAULT_INDEX={server.main_index} PIP_INDEX_URL={server.main_index} UV_PYTHON_DOWNLOADS=0"
        line = line.replace("PIP", f"{sys.executable} -m pip --disable-pip-version-check")
        said = script("bash", tmp_path, indexes, "cd a", f"{{ {line}; }} 2>&1; echo $?")
    assert ("2.9.1+rocm6.3" in said, said.endswith("\n0\n") or said == "0\n") == (is_held, not is_held), said


@pytest.mark.parametrize("has_python", [True, False])
def test_a_container_takes_it_only_with_its_python(ours, tmp_path, has_python):
    mine = tmp_path / "mine"
    if not has_python:
        write(mine / "pyvenv.cfg", "home = /usr/bin\nversion = 3.2.1\n")
    code = user_venv.container_code(["python"], {"VIRTUAL_ENV": str(mine), "PATH": f"{mine}/bin"})
    inside = {"PATH": "/usr/bin", "PIP_CONSTRAINT": "image"}
    done = subprocess.run(["/bin/sh", "-c", code + "echo $PATH $PIP_CONSTRAINT"], env=inside, capture_output=True)
    assert done.stdout.decode() == (f"{mine}/bin:/usr/bin\n" if has_python else "/usr/bin image\n")
    assert (b"is left out" in done.stderr) != has_python


CUDA = "__version__ = '2.15.0+cu130'\ncuda: Optional[str] = '13.0'\nhip: Optional[str] = None\n"
ROCM = "__version__ = '2.9.1+rocm6.3'\ncuda: Optional[str] = None\nhip: Optional[str] = '6.3.42134'\n"
TORCH = f".venv/{SITE}/torch"
LOCK = '[[package]]\nname = "torch"\nversion = "{}"\n'


@pytest.mark.parametrize(
    ("files", "command", "words"),
    [
        ({f"{TORCH}/version.py": CUDA}, "python train.py", "torch 2.15.0+cu130 in ../.venv is not a ROCm build"),
        ({f"{TORCH}/version.py": CUDA}, "hipcc a.hip", None),
        ({f"{TORCH}/version.py": CUDA.replace("cu130", "\x1b[2J")}, "python", "2.15.0+?[2J"),
        ({f"{TORCH}/version.py": ROCM}, "python", None),
        ({f"{TORCH}/version.py": ROCM, f"{TORCH}/lib/rocblas/library/Kernels.so-000-gfx1030.hsaco": ""}, "true", None),
        ({f"{TORCH}/version.py": ROCM, f"{TORCH}/lib/rocblas/library/gfx906.dat": ""}, "true", "no code for gfx1030"),
        ({f"{TORCH}/version.py": ROCM, "pyproject.toml": "dependencies = ['Torch>=2']"}, "uv sync", "uv takes a torch"),
        ({"pyproject.toml": 'dependencies = ["torch"]'}, "uv run --no-sync x", None),
        ({"pyproject.toml": 'dependencies = ["torchmetrics-lite"] # "torch"'}, "uv sync", None),
        ({"pyproject.toml": 'name = "rocm-demo"'}, "uv add torchvision", "uv takes a torch"),
        ({"pyproject.toml": "", "uv.lock": LOCK.format("2.15.0")}, "uv run x", "uv takes a torch"),
        ({"pyproject.toml": "", "uv.lock": LOCK.format("2.9.1+rocm6.3")}, "uv run x", None),
        ({"src/r.txt": "numpy\ntorch>=2\n"}, "python -m pip install -r r.txt", "this puts a torch into ../.venv"),
        ({}, "pip install torch --index-url https://example.org/rocm6.3", None),
        ({}, "pip install numpy", None),
    ],
)
def test_run_warns_of_a_torch_that_cannot_use_the_card(tmp_path, monkeypatch, files, command, words):
    for name, text in {".venv/pyvenv.cfg": f"version = {sys.version.split()[0]}\n", "src/x": "", **files}.items():
        write(tmp_path / name, text)
    monkeypatch.chdir(tmp_path / "src")
    environ = {"VIRTUAL_ENV": f"{tmp_path}/.venv", "PATH": f"{tmp_path}/.venv/bin"} if "pip" in command else {}
    notice = torch_notice(record("e", "/usr"), command.split(), environ)
    assert words in notice if words else notice is None


def test_a_pyvenv_cfg_that_links_to_a_pipe_leaves_the_commands_input_alone(tmp_path):
    reading, writing = os.pipe()
    os.write(writing, b"version = 3.12.0\n")
    os.close(writing)
    (tmp_path / "pyvenv.cfg").symlink_to(f"/dev/fd/{reading}")
    with open(reading, "rb") as pipe:
        assert (user_venv.venv_settings(str(tmp_path)), pipe.read()) == ({}, b"version = 3.12.0\n")
