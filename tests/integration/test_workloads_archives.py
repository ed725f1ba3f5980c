"""Ollama and Julia, for real: conda-forge's builds take the place of their makers' archives. It needs micromamba."""

import hashlib
import inspect
import shutil
import subprocess

import pytest

from tests.lab.cache import cached
from tests.lab.host import SOURCE
from tests.lab.layers import DEBIAN_12, DEBIAN_13
from tests.lab.workloads import change, messages, recipe_of, repin, statuses
from tests.standins.debs import tar
from tests.standins.workloads import StandInWithWorkloads

pytestmark = [
    pytest.mark.exhaustive,
    pytest.mark.skipif(not shutil.which("micromamba"), reason="micromamba fetches the real programs"),
]

REGISTRY = "23338594-aafe-5451-b93e-139f81909106"
PACKAGE = "21141c5a-9bdb-4563-92ae-f87d6854732e"
# It looks where AMDGPU.jl looks first.
AMDGPU = {
    "Project.toml": f'name = "AMDGPU"\nuuid = "{PACKAGE}"\nversion = "2.8.0"\n',
    "src/AMDGPU.jl": 'module AMDGPU\nlibhip = ""\n__init__() = global libhip = ENV["ROCM_PATH"] * "/lib"\nend\n',
}


def archive_of(package):
    def build(directory):
        prefix = directory / "top"
        subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", package], check=True)
        # The one file that Julia needs and that names the place where it was installed.
        for wrapper in prefix.glob("libexec/julia/7z"):
            wrapper.unlink()
            wrapper.write_text('#!/bin/sh\nexec "${0%/*}/../../lib/p7zip/7z" "$@"\n')
            wrapper.chmod(0o755)
        subprocess.run(["tar", "-cf", directory / "archive", "-C", directory, "--hard-dereference", "top"], check=True)
        shutil.rmtree(prefix)

    return (cached("conda", (package, inspect.getsource(archive_of)), build) / "archive").read_bytes()


def stand_in_for_archive(server, host, workload, variant, package):
    url = recipe_of(workload, variant).archives[0].url
    repin(host, workload, variant, archives=[server.add_archive(url, archive_of(package)) | {"strip_components": 1}])


def tree_id(files):
    """git's, by which Julia names and verifies what it downloads."""
    entries = b""
    for name in sorted({"".join(path.partition("/")[:2]) for path in files}):
        inside = {path.removeprefix(name): text for path, text in files.items() if path.startswith(name)}
        mode, found = (
            ("40000", tree_id(inside)) if name.endswith("/") else ("100644", _id("blob", files[name].encode()))
        )
        entries += f"{mode} {name.rstrip('/')}\0".encode() + bytes.fromhex(found)
    return _id("tree", entries)


def _id(kind, data):
    return hashlib.sha1(f"{kind} {len(data)}\0".encode() + data).hexdigest()


def serve_julias_packages(server):
    listed = f'[packages]\n{PACKAGE} = {{ name = "AMDGPU", path = "A" }}\n'
    registry = {
        "Registry.toml": f'name = "General"\nuuid = "{REGISTRY}"\nrepo = ""\n{listed}',
        "A/Package.toml": f'name = "AMDGPU"\nuuid = "{PACKAGE}"\nrepo = ""\n',
        "A/Versions.toml": f'["2.8.0"]\ngit-tree-sha1 = "{tree_id(AMDGPU)}"\n',
    }
    place = f"registry/{REGISTRY}/{tree_id(registry)}"
    files = {
        "registries": f"/{place}\n".encode(),
        place: tar(registry, top=""),
        f"package/{PACKAGE}/{tree_id(AMDGPU)}": tar(AMDGPU, top=""),
    }
    server.files |= {f"pkg.julialang.org/{path}": data for path, data in files.items()}


def test_ollama_runs_a_model_and_its_check_ends_when_it_finds_no_gpu(lab):
    host = lab(DEBIAN_13)
    host.install("iproute2")
    with StandInWithWorkloads() as server:
        stand_in_for_archive(server, host, "ollama", "vulkan", "ollama=*=cpu*")
        answer = change(host, "install", "--gpu", "gfx803", "--with", "ollama", "--no-host", env=server.variables(host))
    assert messages(answer)["ollama"].endswith(" starts"), answer["verified"]
    host.run(f"mkdir work; cp {SOURCE}/profiles/workloads/checks/* work")
    # The product gives the check a new directory. Here it could read the last server's log for the next one's.
    check = "cd work; rm -f server.log; unshare --net sh -c 'ip link set lo up; rocmenv run -- sh ollama.sh runs {}'"
    assert "no GPU through vulkan" in host.run(check.format("vulkan"), check=False).stderr
    assert host.run(check.format("cpu")).stdout == "a model generates on the CPU, through cpu\n"
    # Ollama takes this model, and cannot load it.
    host.run("sed -i 's/qw(gate up)/qw(gate)/' work/llama.pl")
    assert "error: ollama run fails" in host.run(check.format("cpu"), check=False).stderr


def test_julia_gets_its_package_and_this_environments_rocm_and_keeps_the_users_depot_first(lab):
    """conda-forge's openlibm still wants an executable stack, which Debian 13 refuses."""
    host = lab(DEBIAN_12)
    with StandInWithWorkloads() as server:
        stand_in_for_archive(server, host, "julia", "amdgpu", "julia")
        serve_julias_packages(server)
        how = {"env": server.variables(host)}
        answer = change(host, "install", "--gpu", "gfx1030", "--with", "julia", "--no-host", **how)
    asking = "using AMDGPU; println(AMDGPU.libhip, ' ', first(DEPOT_PATH))"
    shown = host.run(["rocmenv", "run", "--", "julia", "-e", asking], **how).stdout
    assert shown.split() == [f"{answer['environments'][0]['prefix']}/lib", "/root/.julia"]
    assert statuses(answer)["julia"] == "passed", answer["verified"]
