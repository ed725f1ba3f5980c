"""`add --into` and the projects around it, with the real uv and pip against the stand-in indexes."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import uv

from rocmenv.cli.app import main
from tests.environments.world import install, rocmenv, write
from tests.standins.workloads import AMD_INDEX, MAIN_INDEX, TRITON, VEGA_INDEX, StandInWithWorkloads

pytestmark = pytest.mark.slow
NEW, VEGA, CUDA = "2.14.0+rocm10.1.0", "2.9.1+rocm6.3", "2.15.0"
# The projects' Python. PyTorch's wheels end at 3.14.
PYTHON = os.path.realpath(sys.executable if sys.version_info < (3, 15) else "/usr/bin/python3")
SERIES = subprocess.check_output([PYTHON, "-c", "import sys; print(*sys.version_info[:2], sep='.', end='')"], text=True)
PYPROJECT = f'[project]\nname = "mine"\nversion = "1"\nrequires-python = ">={SERIES}"\ndependencies = ["torch"]\n'
needs_new_python = pytest.mark.skipif(sys.version_info < (3, 11), reason="AMD's wheels start at Python 3.11")


@pytest.fixture
def server(monkeypatch, tmp_path):
    with StandInWithWorkloads() as server:
        # The general index has torch's common dependencies too, and newer ones.
        server.add_wheel(MAIN_INDEX, "sympy", "1.15.0", {"sympy/__init__.py": ""})
        for name in [name for name in os.environ if name.startswith(("UV_", "PIP_", "VIRTUAL_ENV"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("UV_DEFAULT_INDEX", server.main_index)
        monkeypatch.setenv("UV_PYTHON", PYTHON)
        monkeypatch.setenv("ROCMENV_MIRROR", server.url)
        monkeypatch.setenv("PATH", f"{write(tmp_path / 'bin/.keep', '').parent}:{os.environ['PATH']}")
        (tmp_path / "bin/uv").symlink_to(uv.find_uv_bin())
        (tmp_path / "my project").mkdir()
        monkeypatch.chdir(tmp_path / "my project")
        yield server


def card(target, release="10.1.0"):
    install(target, targets=[target], release=release, rocm=release, default=True)


def add(capsys, *arguments):
    status = main(["add", *(arguments or ["pytorch"]), "--into", ".venv", "--yes", "--json"])
    answer = json.loads(capsys.readouterr().out)
    assert status == 0, answer
    return answer


def sh(line, *, check=True):
    """In a plain shell: adding has changed this process's own variables."""
    environ = {name: value for name, value in os.environ.items() if name != "UV_PYTHON" or "pip" not in line}
    done = subprocess.run(line, shell=True, env=environ, capture_output=True, text=True, check=False)
    assert not check or done.returncode == 0, done.stderr
    return done


def torch():
    return sh(".venv/bin/python -Bc 'import torch; print(torch.__version__)'").stdout.strip()


def installed():
    return sh("uv pip freeze --python .venv").stdout


def warning(*command):
    return rocmenv("run", "--", *command).stderr.partition("\n")[0]


@needs_new_python
def test_a_uv_project_gets_the_cards_build_and_keeps_it_and_so_does_a_colleague(server, capsys, tmp_path, monkeypatch):
    # A part that no profile names, and that only the vendor's index has.
    server.add_wheel(AMD_INDEX, "triton", TRITON, {}, ["rocm-helper"])
    server.add_wheel(AMD_INDEX, "rocm-helper", "1", {})
    card("gfx1030")
    write("pyproject.toml", PYPROJECT)
    assert "not a ROCm build; for the right one: rocmenv add pytorch --into .venv" in warning("uv", "sync")
    assert torch() == CUDA
    assert f"torch {CUDA} in .venv is not a ROCm build" in warning("true")

    pasted = rocmenv("add", "pytorch", "--into", ".venv", "--yes")
    assert (pasted.returncode, torch()) == (0, NEW), pasted.stderr
    assert "Proved for .venv: pytorch." in pasted.stderr
    write("pyproject.toml", PYPROJECT + pasted.stdout)
    synced = rocmenv("run", "--", "uv", "sync")
    assert (synced.returncode, "rocmenv" in synced.stderr, " torch==" in synced.stderr) == (0, False, False)
    assert (torch(), warning("true")) == (NEW, "")
    assert "amd-torch-device-gfx1030" in installed()
    sh("uv add needs-vision 'sympy>=1.15' && uv sync --upgrade --no-dev")
    assert NEW in sh("uv add needs-newer", check=False).stderr
    assert torch() == NEW
    again = add(capsys)
    assert (again["changed"], again["paste"]) == (False, {})

    shutil.copytree(".", tmp_path / "clone", ignore=shutil.ignore_patterns(".venv"))
    monkeypatch.chdir(tmp_path / "clone")
    sh("uv sync --locked")
    assert torch() == NEW
    # The project's build stays, although this colleague's environment would suggest another.
    card("gfx1100", "10.2.0")
    assert "has no code for gfx1100" in warning("uv", "run", "true")
    write("pyproject.toml", PYPROJECT + add(capsys)["paste"]["pyproject.toml"])
    sh("uv sync")
    assert (torch(), warning("true")) == (NEW, "")
    assert {"amd-torch-device-gfx1030", "amd-torch-device-gfx1100"} <= set(installed().replace("==", " ").split())

    card("gfx906", "6.3.3")
    assert "has no code for gfx906" in warning("true")
    shared = add(capsys)["paste"]["pyproject.toml"]
    assert "--gpu gfx1030 --gpu gfx1100 --gpu gfx906" in shared
    write("pyproject.toml", PYPROJECT + shared)
    sh("uv sync")
    assert (torch(), warning("true")) == (VEGA, "")
    assert "rocm-sdk" not in installed()


def test_a_project_that_allows_older_pythons_and_has_groups_of_its_own_still_resolves(server, capsys):
    card("gfx906", "6.3.3")
    server.add_wheel(VEGA_INDEX, "torchaudio", VEGA, {}, ["torch\nRequires-Python: >=3.10"])
    own = PYPROJECT.replace(f">={SERIES}", ">=3.9") + '[dependency-groups]\ndev = ["sympy"]\n'
    write("pyproject.toml", own)
    assert main(["add", "pytorch", "--into", ".venv", "--yes"]) == 0
    said = capsys.readouterr()
    assert "has [dependency-groups] already" in said.err
    write("pyproject.toml", own + said.out.replace("[dependency-groups]\n", ""))
    sh("uv sync")
    assert (torch(), "sympy==" in installed()) == (VEGA, True)


def test_a_card_that_no_shared_build_serves_gets_its_own(server, capsys):
    card("gfx906", "6.3.3")
    write("pyproject.toml", PYPROJECT + "# Printed by: rocmenv add pytorch --into .venv --gpu gfx1151 --gpu $(id)\n")
    answer = add(capsys)
    assert ("build-not-shared" in [note["id"] for note in answer["notes"]], answer["paste"]) == (True, {})
    sh("UV_NO_SYNC=1 uv run true")
    assert torch() == VEGA


def test_a_pip_project_is_guarded_and_gets_a_file_that_pip_takes(server, capsys):
    card("gfx906", "6.3.3")
    write("requirements.txt", "torch\n")
    sh(f"{PYTHON} -m venv --without-pip .venv")
    write("requirements-rocm.txt", add(capsys)["paste"]["requirements-rocm.txt"])
    pip = f"{sys.executable} -m pip --python .venv/bin/python install --disable-pip-version-check"
    assert VEGA in sh(f"{pip} -i {server.main_index} needs-newer", check=False).stdout
    activated = f". .venv/bin/activate; {sys.executable} -m rocmenv run --"
    assert VEGA in sh(f"{activated} uv pip install needs-newer", check=False).stderr
    assert torch() == VEGA
    sh(f"rm -r .venv; {PYTHON} -m venv --without-pip .venv")
    sh(f"{pip} -r requirements-rocm.txt && {pip} -i {server.main_index} -r requirements.txt")
    assert torch() == VEGA


def test_cudas_triton_goes_and_the_users_packages_stay(server, capsys):
    card("gfx906", "6.3.3")
    server.add_wheel(MAIN_INDEX, "torch", CUDA, {"torch/version.py": "hip = None\n"}, ["triton"])
    for name in ("triton", "tritonclient"):
        server.add_wheel(MAIN_INDEX, name, "3", {})
    sh("uv venv")
    sh("uv pip install needs-newer tritonclient")
    assert main(["add", "pytorch", "--into", ".venv", "--yes"]) == 0
    said = capsys.readouterr()
    assert "warning: The package `needs-newer` requires `torch>=2.15`" in said.err
    assert ("triton==" in installed(), "tritonclient==" in installed(), "triton" in said.out) == (False, True, False)


@pytest.mark.parametrize("is_there", [True, False])
def test_a_failure_leaves_everything_as_it_was(server, capsys, is_there):
    card("gfx906", "6.3.3")
    if is_there:
        sh("uv venv")
        sh("uv pip install torch")
    listing = "find . -type f -printf '%p %s\\n' | sort"
    before = sh(listing).stdout
    server.fail(f"{VEGA_INDEX}/torchaudio/*.whl", 403)
    assert main(["add", "pytorch", "--into", ".venv", "--yes"]) == 1
    assert ".venv is as it was" in capsys.readouterr().err
    assert sh(listing).stdout == before


def test_nothing_happens_unasked(server, capsys):
    card("gfx906", "6.3.3")
    assert main(["add", "pytorch", "--into", ".venv", "--dry-run"]) == 0
    assert f"--index-url {server.url}/{VEGA_INDEX}/\ntorch=={VEGA}\n" in capsys.readouterr().out
    assert rocmenv("add", "pytorch", "--into", ".venv", input="y\n").returncode == 3
    assert (os.listdir("."), server.requests) == ([], [])


def test_a_mirrors_password_is_not_pasted(server, capsys, monkeypatch):
    card("gfx906", "6.3.3")
    write("pyproject.toml", PYPROJECT)
    monkeypatch.setenv("ROCMENV_MIRROR", server.url.replace("//", "//ada:secret@"))
    assert main(["add", "pytorch", "--into", ".venv", "--yes"]) == 0
    said = capsys.readouterr()
    assert (server.url in said.out, "secret" in said.out + said.err) == (True, False)


def test_a_borrowing_card_has_its_override_wherever_that_python_starts(server, capsys):
    card("gfx90c", "6.3.3")
    add(capsys)
    assert sh(".venv/bin/python -c 'import os; print(os.environ[\"HSA_OVERRIDE_GFX_VERSION\"])'").stdout == "9.0.0\n"
    assert (add(capsys)["changed"], warning("true")) == (False, "")


@needs_new_python
def test_jax_gets_rocms_wheels_beside_it_and_shares_them_with_torch(server, capsys, tmp_path, monkeypatch):
    site = {"workloads": {"jax": {"variants": {"rocm10": {"python": {"since": "3.11"}}}}}}
    monkeypatch.setenv(
        "ROCMENV_PROFILES", str(write(tmp_path / "site/workloads/jax.yaml", json.dumps(site)).parents[1])
    )
    for name in ("jax", "jaxlib", "jax-rocm10-plugin"):
        server.add_wheel(MAIN_INDEX, name, "0.12.0", {})
    server.add_wheel(MAIN_INDEX, "jax-rocm10-pjrt", "0.12.0", {"jax_plugins/rocm/xla_rocm_plugin.so": ""})
    card("gfx1030")
    write("pyproject.toml", PYPROJECT)
    add(capsys)
    card("gfx1030", "10.2.0")
    write("pyproject.toml", PYPROJECT + add(capsys, "jax")["paste"]["pyproject.toml"])
    before = installed()
    sh("uv sync")
    assert {"jax-rocm10-plugin==0.12.0", "rocm-sdk-device-gfx1030==10.1.0", f"torch=={NEW}"} <= set(installed().split())
    assert {line for line in before.split() if "rocm" in line} <= set(installed().split())
    assert sh("uv run python -c 'import os; print(os.environ[\"JAX_PLATFORMS\"])'").stdout == "rocm,cpu\n"
    assert not any(path.startswith(f"{AMD_INDEX}/jax") for path in server.requests)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("comfyui --into .venv", 2, "--into takes jax, pytorch"),
        ("pytorch --gpu gfx1030", 2, "--gpu goes with --into"),
        ("pytorch --into=", 2, "names no directory"),
        ("pytorch --into file", 2, "no pyvenv.cfg"),
        ("pytorch --into .", 2, "no pyvenv.cfg"),
        ("pytorch --into file/below", 2, "no directory"),
        ("pytorch --into old --gpu gfx1030 --python 3.12", 2, "has Python 3.9"),
        ("pytorch --into old --gpu gfx1030", 3, "takes Python 3.10, 3.11"),
        ("pytorch --into gone --gpu gfx1030", 3, "is gone"),
        ("pytorch --into .venv --gpu gfx803", 3, "no wheels for gfx803"),
        ("pytorch --into .venv --gpu gfx906,gfx1151", 3, "no build of pytorch for gfx906 and gfx1151"),
    ],
)
def test_bad_input_is_named(server, capsys, arguments, status, words):
    for name in ("old", "gone"):
        write(f"{name}/pyvenv.cfg", "version = 3.9.2\n")
        write(f"{name}/lib/python3.9/site-packages/file", "")
    write("old/bin/python", "")
    write("file", "")
    assert main(["add", *arguments.split(), "--yes"]) == status
    assert words in capsys.readouterr().err
    assert sorted(os.listdir(".")) == ["file", "gone", "old"]


def test_another_users_virtual_environment_is_refused(server, capsys, monkeypatch):
    sh("uv venv")
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert main(["add", "pytorch", "--into", ".venv", "--gpu", "gfx906", "--yes"]) == 3
    assert "not yours" in capsys.readouterr().err
