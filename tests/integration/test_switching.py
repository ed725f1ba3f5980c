"""Switching on a real Debian 13, in real bash, zsh, fish and Lmod, among environments that rocmenv installed.

AMD's releases are the stand-in's, each given a CMake package and a library here. The container is Debian's real ROCm.
"""

import json

import pytest

from rocmenv.environments.sitewide import modulefile
from tests.environments.world import AWKWARD, record, variables_in
from tests.lab.amd import BUILD_TOOLS_13, CARD, pointed_at
from tests.lab.journey import PROGRAMS, run_on_card
from tests.lab.layers import DEBIAN_13_ROCM
from tests.lab.shell import USER
from tests.lab.simulated.cards import plug
from tests.standins.server import StandIn

SHELLS = BUILD_TOOLS_13.derive("shells", "zsh", "fish", "lmod")
RECIPE = ("rocmenv/planning/kinds/activation.py", "rocmenv/formats/record.py", "tests/standins/packages.py")
HOOKS = {shell: f'eval "$(rocmenv init {shell})"' for shell in ("bash", "zsh")} | {"fish": "rocmenv init fish | source"}
NEWER, OLDER = "/opt/rocm/core-10.1", "/opt/rocm/core-7.14"
FINDS_HIP = """cmake_minimum_required(VERSION 3.21)
project(probe LANGUAGES CXX)
find_package(hip REQUIRED)
file(WRITE ${CMAKE_BINARY_DIR}/found "${hip_DIR}\\n")
"""
FURNISH = r"""
mkdir -p "$1/lib/cmake/hip"; touch "$1/lib/cmake/hip/hip-config.cmake"
echo "const char *tree() { return \"$1\"; }" | gcc -xc -shared -fPIC - -o "$1/lib/libstandin.so"
"""
PRINTS_TREE = "int puts(const char *); const char *tree(); int main() { puts(tree()); }"


def _install_three(host):
    with StandIn() as amd:
        pointed_at(amd, host)(f"install {CARD} --rocm 10.1 --kind system --name newer")
        pointed_at(amd, host)(f"install {CARD} --rocm 7.14 --kind system --name older")
        pointed_at(amd, host, USER)(f"install {CARD} --rocm 10.1 --kind venv --name wheels")
    for name, prefix in _prefixes(host).items():
        host.run(["sh", "-ec", FURNISH, "sh", prefix], user=USER if name == "wheels" else "root")
    host.run(["gcc", "-xc", "-", f"-L{NEWER}/lib", "-lstandin", "-o", "/usr/local/bin/loaded"], input=PRINTS_TREE)


THREE = SHELLS.derive("switching", setup=_install_three, inputs=RECIPE)


def _prefixes(host):
    listed = json.loads(host.run("rocmenv list --json", user=USER).stdout)["environments"]
    return {each["name"]: each["prefix"] for each in listed if each["kind"] != "container"}


@pytest.fixture(scope="module")
def host(module_lab):
    host = module_lab(THREE)
    plug(host, "gfx90c", "gfx1030")
    return host


def visit_projects(host, shell, visits):
    """Enters each environment's project, runs its lines, and leaves. Every variable must then be as it was."""
    lines = [HOOKS[shell], "env -0 >before"]
    for name, commands in visits.items():
        host.write(f"/home/{USER}/{name}/CMakeLists.txt", FINDS_HIP, user=USER)
        host.run(f"cd {name}; rm -rf build; rocmenv use {name}", user=USER)
        lines += [f"cd {name}", "cmake -B build >/dev/null; cat build/found", *commands, "cd .."]
    # zsh becomes its last command, and lowers SHLVL for it.
    lines += ["env -0 >after", "true"]
    done = host.run([shell, "-c", "\n".join(lines)], user=USER, env={"PWD": f"/home/{USER}"})
    before, after = (variables_in(host.read(f"/home/{USER}/{name}")) for name in ("before", "after"))
    assert after | {"OLDPWD": ""} == before | {"OLDPWD": ""}
    assert done.stderr == ""
    return done.stdout.splitlines()


def check_hosted(lines, prefixes):
    for prefix, (found, compiler, loaded) in zip(prefixes, zip(*[iter(lines)] * 3, strict=True), strict=True):
        assert (found, loaded) == (f"{prefix}/lib/cmake/hip", prefix)
        # A venv's prefix is a link to the tree that the program names.
        assert compiler.endswith(f" in {prefix} for {prefix}" if prefix.startswith("/opt") else f"_devel for {prefix}")


@pytest.mark.parametrize("shell", HOOKS)
def test_cd_gives_compiler_cmake_and_loader_the_projects_rocm(host, shell):
    prefixes = _prefixes(host)
    assert len(prefixes) == 3
    check_hosted(visit_projects(host, shell, dict.fromkeys(prefixes, ("hipcc", "loaded"))), prefixes.values())


@pytest.mark.exhaustive
def test_the_same_with_a_real_container_among_them(lab):
    host = lab(THREE)
    prefixes = _prefixes(host)
    host.install("podman", "crun", "runc", "uidmap", "fuse-overlayfs", "mmdebstrap")
    extras = "--usecase hip --package cmake --package make"
    host.run(f"rocmenv install {CARD} --container --rocm trixie {extras} --name box", user=USER)
    visit_all_four(host, prefixes)


def visit_all_four(host, prefixes):
    in_box = (f"cp {PROGRAMS}/fill.hip .; hipcc fill.hip -o fill", "rocmenv run ldd fill | grep -o '/[^ ]*amdhip64'")
    for shell in HOOKS:
        lines = visit_projects(host, shell, dict.fromkeys(prefixes, ("hipcc", "loaded")) | {"box": in_box})
        check_hosted(lines[:-2], prefixes.values())
        assert lines[-2:] == ["/usr/lib/x86_64-linux-gnu/cmake/hip", "/lib/x86_64-linux-gnu/libamdhip64"]
    terminal = host.terminal("rocmenv shell box", user=USER, timeout=60)
    terminal.expect_exact("(box) ")
    terminal.sendline("hipcc --version; exit")
    terminal.expect_exact("HIP version: 5.7")


def with_modules(host, script, **env):
    return host.run(["bash", "-lc", script], user=USER, env=env)


def test_lmod_loads_one_at_a_time_and_unloads_cleanly(host):
    show = 'hipcc; echo "$ROCR_VISIBLE_DEVICES"'
    done = with_modules(
        host,
        f"""env -0 >before; module load rocmenv/older; {show}; rocmenv current
        module load rocmenv/newer; {show}; echo $LOADEDMODULES $LD_LIBRARY_PATH
        module unload rocmenv; env -0 >after""",
    )
    assert done.stdout.splitlines() == [
        *(f"hipcc 7.14.1 in {OLDER} for {OLDER}", "1", "older (set by ROCMENV_ENV)"),
        *(f"hipcc 10.1.0 in {NEWER} for {NEWER}", "1", f"rocmenv/newer {NEWER}/lib"),
    ]
    before, after = (variables_in(host.read(f"/home/{USER}/{name}")).items() for name in ("before", "after"))
    assert not [name for name, _ in before ^ after if not name.startswith(("_ModuleTable", "__LMOD"))]


def test_in_a_job_the_schedulers_cards_win_and_a_stray_override_goes(host):
    script = 'module load rocmenv/older; echo "$ROCR_VISIBLE_DEVICES [$HSA_OVERRIDE_GFX_VERSION]"'
    job = {"ROCR_VISIBLE_DEVICES": "0", "HSA_OVERRIDE_GFX_VERSION": "9.0.0"}
    done = with_modules(host, f"{script}; module purge; echo $ROCR_VISIBLE_DEVICES", **job)
    assert done.stdout == "0 []\n0\n"
    assert done.stderr.count("HSA_OVERRIDE_GFX_VERSION") == 1


def test_an_awkward_path_survives_lmod(host):
    host.write("/tmp/modules/awkward", modulefile(record("awkward", f"/opt/{AWKWARD}")))
    variables = variables_in(with_modules(host, "module use /tmp/modules; module load awkward; env -0").stdout)
    assert (variables["ROCM_PATH"], variables["LD_LIBRARY_PATH"]) == (f"/opt/{AWKWARD}", f"/opt/{AWKWARD}/lib")


def test_the_machines_default_reaches_logins_and_opt_rocm_and_is_taken_back(host):
    def selections():
        return host.run("update-alternatives --get-selections").stdout

    before = selections()
    assert "wrote /etc/profile.d/rocmenv.sh" in host.run("umask 077; rocmenv use old --system").stdout
    assert host.run("readlink -f /opt/rocm/bin /usr/bin/hipcc").stdout.split() == [f"{OLDER}/bin", f"{OLDER}/bin/hipcc"]
    show = "hipcc; printenv ROCR_VISIBLE_DEVICES; rocmenv run --env newer printenv LD_LIBRARY_PATH"
    expected = [f"hipcc 7.14.1 in {OLDER} for {OLDER}", "1", f"{NEWER}/lib"]
    for login in (["sh", "-lc"], ["bash", "-lc"], ["fish", "-lc"], ["bash", "-lc", 'exec bash -lc "$0"']):
        done = host.run([*login, show], user=USER)
        assert (done.stdout.splitlines(), done.stderr) == (expected, "")
    assert host.run(["bash", "-lc", f"{HOOKS['bash']}; echo $PATH"], user=USER).stdout.count("/opt/rocm") == 0

    host.run("rocmenv use - --system")
    assert host.run(["bash", "-lc", "hipcc"], user=USER).stdout == f"hipcc 10.1.0 in {NEWER} for {NEWER}\n"
    host.run("rocmenv use older --system")
    host.run("rocmenv uninstall older --yes")
    assert selections().splitlines() == [line for line in before.splitlines() if not line.startswith("core-7 ")]
    assert host.run(["bash", "-lc", "hipcc; module -t avail rocmenv 2>&1 | grep ^rocmenv/."]).stdout.splitlines() == [
        f"hipcc 10.1.0 in {NEWER} for ",
        "rocmenv/newer",
    ]
    host.run("rocmenv uninstall newer --yes")
    assert host.run("find /etc -name '*rocmenv*'").stdout == ""


def test_debians_real_rocm_builds_for_the_card_and_sees_no_other(lab):
    host = lab(DEBIAN_13_ROCM)
    cards = plug(host, "gfx90c", "gfx1030", "gfx1030")
    host.write("/opt/other/.info/version", "6.0.0")
    host.write("/opt/other/bin/hipcc", "#!/bin/sh\nexit 1\n", mode=0o755)
    other = {"PATH": "/opt/other/bin:/usr/local/bin:/usr/bin", "ROCM_PATH": "/opt/other", "HIP_PATH": "/opt/other"}

    def agents(options="", **env):
        text = host.run(f"rocmenv run {options} rocminfo", env=env).stdout
        return [line.split()[-1] for line in text.splitlines() if line.startswith("  Name:") and "gfx" in line]

    assert agents() == ["gfx1030", "gfx1030"]
    assert agents("--gpu 2", HSA_OVERRIDE_GFX_VERSION="9.0.0") == ["gfx1030"]
    assert agents(ROCR_VISIBLE_DEVICES="0") == ["gfx90c"]
    assert agents(ROCR_VISIBLE_DEVICES="-1") == []
    host.run(
        f"rocmenv run hipcc {PROGRAMS}/fill.hip -o fill; rocmenv run cmake -S {PROGRAMS}/hipblas -B build", env=other
    )
    assert "CMAKE_HIP_ARCHITECTURES:STRING=gfx1030\n" in host.read("/root/build/CMakeCache.txt")
    run_on_card(host, cards, "./fill", user="root")
