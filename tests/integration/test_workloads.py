"""Workloads from stand-in servers, with the real pip, uv, git and tar."""

import json

import pytest

from tests.cli.commands.test_export import ASK_KERNEL
from tests.lab import fleet, images
from tests.lab.host import VENV
from tests.lab.layers import DEBIAN_13_PODMAN
from tests.lab.shell import USER
from tests.lab.simulated.cards import plug
from tests.lab.workloads import DESKTOP, Desk, messages, repin, statuses
from tests.standins.workloads import AMD_INDEX, VEGA_INDEX, StandInWithWorkloads

ROCM_TORCH = "2.14.0+rocm10.1.0"
INSTALLERS = {"pip": ["pip"], "uv": ["uv", "pip"]}


@pytest.fixture(scope="module")
def server():
    with StandInWithWorkloads() as server:
        yield server


@pytest.fixture(scope="module")
def with_torch(module_lab, server):
    desk = Desk(module_lab(DESKTOP), server)
    desk.answer = desk.change("install", "--gpu", "gfx1100", "--with", "pytorch", "--no-host")
    return desk


@pytest.fixture
def desk(lab, server):
    yield Desk(lab(DESKTOP), server)
    server.mend()


def test_pytorch_shares_rocms_own_environment_and_is_checked(with_torch):
    [environment] = with_torch.answer["environments"]
    assert (environment["kind"], environment["workloads"]) == ("venv", ["pytorch"])
    assert statuses(with_torch.answer)["pytorch"] == "passed", with_torch.answer["verified"]
    assert with_torch.torch() == ROCM_TORCH
    assert not with_torch.change("install", "--gpu", "gfx1100", "--with", "pytorch", "--no-host")["changed"]


@pytest.mark.parametrize("installer", INSTALLERS)
@pytest.mark.parametrize(
    ("arguments", "refused"),
    [
        ("needs-any needs-same needs-vision", False),
        ("needs-newer", True),
        ("--upgrade needs-any torch torchvision", False),
        ("--force-reinstall needs-any", True),
    ],
)
def test_no_install_replaces_torch(with_torch, server, installer, arguments, refused):
    done = with_torch.rocmenv(
        "run", "--", *INSTALLERS[installer], "install", "--index-url", server.main_index, *arguments.split()
    )
    assert bool(done.returncode) == refused, done.stderr
    assert not refused or ROCM_TORCH in done.stdout + done.stderr
    assert with_torch.torch() == ROCM_TORCH


def test_pip_is_guarded_even_without_the_environments_variables(with_torch, server):
    pip = with_torch.answer["environments"][0]["variables"]["VIRTUAL_ENV"] + "/bin/pip"
    done = with_torch.host.run([pip, "install", "-i", server.main_index, "needs-newer"], user=USER, check=False)
    assert (done.returncode, with_torch.torch()) == (1, ROCM_TORCH)


def test_a_users_uv_project_gets_its_own_torch_beside_the_environments(with_torch, server):
    project = '[project]\nname = "mine"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["torch"]\n'
    with_torch.host.write(f"/home/{USER}/mine/pyproject.toml", project, user=USER)
    shown = with_torch.host.run(
        f"""
        cd mine; export UV_DEFAULT_INDEX={server.main_index}
        rocmenv run -- uv sync
        rocmenv add pytorch==2.9 --into .venv --yes >>pyproject.toml
        rocmenv run -- uv add needs-vision
        . .venv/bin/activate
        rocmenv run -- python -c 'import torch; print(torch.__version__)'
        """,
        **with_torch.how,
    )
    assert (shown.stdout, shown.stderr.count("not a ROCm build")) == ("2.9.1+rocm6.3\n", 1)
    assert with_torch.torch() == ROCM_TORCH


@pytest.mark.parametrize(
    "making",
    ["python3 -m venv env && env/bin/pip", pytest.param("uv venv env && uv pip", marks=pytest.mark.exhaustive)],
)
def test_the_doctors_remedy_for_a_cuda_torch_in_somebodys_venv_works(desk, server, making):
    plug(desk.host, "gfx1100")
    desk.host.install("python3-venv")
    start = f"export VIRTUAL_ENV=~/env PATH=$PATH:{VENV}/bin"
    desk.host.run(f"{start}; {making} install -i {server.main_index} torch torchvision", **desk.how)

    def findings():
        done = desk.host.run(f"{start}; rocmenv doctor --json", check=False, **desk.how)
        return {each["id"]: each["remedy"] for each in json.loads(done.stdout)["findings"] if "torch" in each["id"]}

    remedy = findings()["torch-wrong-build"]
    assert remedy == f"rocmenv add pytorch --into /home/{USER}/env"
    desk.host.run(f"{start}; {remedy} --yes", **desk.how)
    shown = "import torch, torchvision; print(torch.__version__, torchvision.__version__.partition('+')[2])"
    assert desk.host.run(["env/bin/python", "-c", shown], **desk.how).stdout.split() == [ROCM_TORCH, "rocm10.1.0"]
    assert findings() == {}


def test_unguarded_uv_does_replace_it_and_the_repair_puts_it_back(with_torch, server):
    unguarded = ["env", "-u", "UV_CONSTRAINT", "uv", "pip", "install", "-i", server.main_index, "needs-newer"]
    assert with_torch.rocmenv("run", "--", *unguarded).returncode == 0
    assert with_torch.torch() == "2.15.0"
    repair = with_torch.rocmenv("doctor", "--fix", "--yes")
    assert with_torch.torch() == ROCM_TORCH, repair.stdout + repair.stderr


def test_the_hint_for_a_deleted_environment_brings_it_back_with_torch(with_torch):
    with_torch.host.run(["rm", "-r", with_torch.answer["environments"][0]["variables"]["VIRTUAL_ENV"]])
    assert "rocmenv install --name gfx1100" in with_torch.rocmenv("run", "--env", "gfx1100", "--", "true").stderr
    with_torch.change("install", "--name", "gfx1100", "--no-host")
    assert with_torch.torch() == ROCM_TORCH


@pytest.mark.exhaustive
@pytest.mark.parametrize("installer", INSTALLERS)
@pytest.mark.parametrize(
    ("is_there", "variable", "arguments", "keepers"),
    [
        (False, "", "-i {main} --extra-index-url {rocm} torch", ["uv"]),
        (False, "", "-i {rocm} --extra-index-url {main} torch", []),
        (True, "", "-i {main} needs-any", ["pip", "uv"]),
        (True, "", "-i {main} needs-newer", []),
        (True, "", "-i {main} needs-vision", []),
        (True, "", "-i {main} --upgrade needs-any", ["pip"]),
        (True, "", "-i {main} --upgrade torch", []),
        (True, "", "-i {main} --force-reinstall needs-any", []),
        (True, "", "-i {main} --force-reinstall -c untagged needs-any", []),
        (True, "PIP_CONSTRAINT=tagged", "-i {main} --upgrade torch", ["pip"]),
        (True, "UV_CONSTRAINT=tagged", "-i {main} --upgrade torch", ["uv"]),
    ],
)
def test_what_the_guard_is_for(with_torch, server, installer, is_there, variable, arguments, keepers):
    """In a virtual environment that is not rocmenv's, only `keepers` end with the ROCm build, and all succeed."""
    tools = with_torch.answer["environments"][0]["variables"]["VIRTUAL_ENV"] + "/bin"
    rocm = f"{server.url}/{VEGA_INDEX}"
    shown = with_torch.host.run(
        f"""
        PATH='{tools}':$PATH; cd "$(mktemp -d)"
        echo torch==2.9.1 >untagged; echo torch==2.9.1+rocm6.3 >tagged
        uv venv --quiet --python /usr/bin/python3 plain
        ! {str(is_there).lower()} || uv pip install --quiet --python plain -i {rocm} torch
        {variable} {"pip --python plain install" if installer == "pip" else "uv pip install --python plain"} --quiet \
            {arguments.format(main=server.main_index, rocm=rocm)}
        plain/bin/python -c 'import torch; print(torch.__version__)'
        """,
        user=USER,
    )
    assert ("+rocm" in shown.stdout) == (installer in keepers)


def test_a_failed_add_leaves_the_environment_as_it_was_and_remove_takes_torch_out(desk, server):
    desk.change("install", "--gpu", "gfx1030", "--kind", "venv", "--no-host")
    before = desk.files()
    server.fail(f"{AMD_INDEX}/torchaudio/", 404)
    done = desk.rocmenv("add", "pytorch", "--yes")
    assert (done.returncode, "torchaudio" in done.stderr.rpartition("error:")[2]) == (1, True), done.stderr
    assert desk.files() == before
    server.mend()
    assert statuses(desk.change("add", "pytorch"))["pytorch"] == "passed"
    desk.change("remove", "pytorch")
    assert (desk.torch(), desk.rocmenv("run", "--", "hipcc").returncode) == ("", 0)


def test_vega_gets_a_sibling_with_the_last_builds_that_have_its_code(desk):
    first = desk.change("install", "--gpu", "gfx906", "--with", "ollama", "--kind", "venv", "--no-host")
    assert statuses(first)["ollama"] == "passed", first["verified"]
    assert "0.12.3" in desk.rocmenv("run", "--", "ollama").stdout
    second = desk.change("add", "pytorch")
    assert (statuses(second)["pytorch"], second["environments"][0]["packages"]) == ("passed", [])
    assert desk.torch() == "2.9.1+rocm6.3"
    desk.change("remove", "pytorch")
    desk.change("uninstall", "gfx906")
    assert json.loads(desk.rocmenv("list", "--json").stdout)["environments"] == []
    assert "workloads" not in desk.files().replace("journal", "")


@pytest.mark.exhaustive
def test_comfyui_keeps_rocms_torch_and_the_users_models(desk, server):
    main = "import sys, torch\nprint(torch.__version__, *sys.argv[1:])\n"
    files = {"main.py": main, "requirements.txt": "torch\ntorchvision\n# optional:\nneeds-any>=1\n"}
    commit = server.add_repository("github.com/Comfy-Org/ComfyUI.git", files)
    repin(desk.host, "comfyui", "0.33.0", source={"commit": commit})
    desk.host.install("git")
    desk.how["env"]["PIP_INDEX_URL"] = server.main_index
    answer = desk.change("install", "--gpu", "gfx1100", "--with", "comfyui", "--no-host")
    assert statuses(answer)["pytorch"] == "passed", answer["verified"]
    # This one ends at once with status 0, and serves nothing.
    assert (statuses(answer)["comfyui"], "ComfyUI stopped" in messages(answer)["comfyui"]) == ("failed", True)
    models = f"/home/{USER}/.local/share/comfyui"
    assert desk.rocmenv("run", "--", "comfyui").stdout.startswith(f"{ROCM_TORCH} --base-directory {models} ")
    assert desk.rocmenv("remove", "pytorch", "--yes").returncode == 3
    desk.change("remove", "comfyui")
    assert (desk.torch(), desk.host.path(models).is_dir()) == (ROCM_TORCH, True)


@pytest.mark.exhaustive
def test_an_image_holds_guarded_wheels_and_so_do_its_lock_and_its_bundle(lab, server):
    desk = Desk(lab(DEBIAN_13_PODMAN), server)
    desk.how = {"env": server.variables(desk.host)}
    answer = desk.change("install", "--gpu", "gfx1100", "--with", "pytorch", "--container", "--no-host")
    assert (statuses(answer)["pytorch"], desk.torch()) == ("passed", ROCM_TORCH), answer["verified"]
    refused = desk.rocmenv("run", "--", "sh", "-c", 'cat "$UV_CONSTRAINT"; pip install --no-index "torch>=2.15"')
    assert (refused.returncode, f"torch=={ROCM_TORCH}" in refused.stdout) == (1, True)
    assert (
        desk.rocmenv("run", "--", "pip", "install", "--dry-run", "-i", server.main_index, "needs-newer").returncode == 1
    )
    other = "python3 -m venv --without-pip /tmp/v; export PIP_INDEX_URL=$0 UV_DEFAULT_INDEX=$0;"
    for install in (
        "pip --python /tmp/v install",
        "uv pip install --python /tmp/v",
        "VIRTUAL_ENV=/tmp/v uv pip install",
    ):
        elsewhere = desk.rocmenv("run", "--", "sh", "-c", f"{other} {install} --dry-run needs-newer", server.main_index)
        assert elsewhere.returncode == 0, elsewhere.stderr
    own = "rocmenv run -- python -c 'import os, sys; print(sys.prefix, os.environ.get(\"PIP_CONSTRAINT\"))'"
    shown = desk.host.run(f"python3 -m venv --without-pip /root/v; . /root/v/bin/activate; {own}", **desk.how)
    assert (shown.stdout, shown.stderr) == ("/root/v None\n", "")
    desk.host.write("/root/ask.py", ASK_KERNEL)
    shown = desk.host.run(
        """
        rocmenv run -- pip install ipykernel >&2
        rocmenv export gfx1100 ~/.local/share/jupyter/kernels/mine --format jupyter
        rocmenv run -- pip --python /root/v/bin/python install jupyter-client >&2
        . /root/v/bin/activate; python /root/ask.py
        """,
        **desk.how,
    )
    assert shown.stdout == "/opt/workloads/python gfx1100\n"
    assert f"torch=={ROCM_TORCH}" in images.lock(desk.host, "gfx1100", user="root")["python_packages"]
    desk.host.run("rocmenv export gfx1100 /var/tmp/bundle && rocmenv uninstall gfx1100 --yes", **desk.how)
    assert desk.change("import", "/var/tmp/bundle", "--no-host")["environments"][0]["workloads"] == ["pytorch"]
    assert desk.torch() == ROCM_TORCH


@pytest.mark.exhaustive
def test_a_fleet_gets_its_workloads(lab, server, tmp_path_factory):
    controller = fleet.Controller(tmp_path_factory.mktemp("c"))
    wanted = [{"gpu": "gfx906", "with": ["pytorch", "ollama"]}]
    host = lab(fleet.DEBIAN_13_SSH, rocmenv=False)
    controller.add("a", host, rocmenv_environments=wanted, rocmenv_mirror=server.url)
    assert fleet.statuses(controller.ask("apply", "--yes")) == {"a": "changed"}
    shown = images.inside(host, "ollama; python -c 'import torch; print(torch.__version__)'").stdout
    assert shown.split()[-2:] == ["0.12.3", "2.9.1+rocm6.3"]
    assert fleet.statuses(controller.ask("apply", "--yes")) == {"a": "unchanged"}
