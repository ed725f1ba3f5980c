"""The profiles against Debian's real runtimes: what they promise must compute on a simulated card, and nothing else.

The programs here are not `verify`'s. They compare with the CPU, and the simulated driver's trace tells whose code ran.
"""

import contextlib
import functools
import re

import msgspec
import pytest

from rocmenv.errors import RefusedError
from tests.lab.host import Host
from tests.lab.journey import PROGRAMS
from tests.lab.runtimes import RUNTIMES
from tests.lab.simulated.cards import CARDS, NOT_MODELLED, plug
from tests.machines import MachineFiles, shipped_catalog
from tests.planning.plans import install

# One row of each kind: own code, the runtime's fallback, an override, and a refusal.
USUAL = {("trixie", "gfx803"), ("trixie", "gfx90c"), ("forky", "gfx1035"), ("forky", "gfx1201")}
# Where rocBLAS by itself would take a faulty kernel, the size at which it first does.
SIZES = {("forky", "gfx803"): ["8", "640"]}
ROWS = [
    pytest.param(release, target, marks=[] if (release, target) in USUAL else [pytest.mark.exhaustive])
    for release in RUNTIMES
    for target in CARDS
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """`built(release, program, target)` is the program's name in `built.directory`, or None if hipcc refuses."""
    with contextlib.ExitStack() as hosts:
        builder = functools.cache(lambda release: hosts.enter_context(Host(RUNTIMES[release])))

        @functools.cache
        def built(release, program, target):
            name, host = f"{program}-{release}-{target}", builder(release)
            libraries = ["-lrocblas"] if program == "products" else []
            argv = ["hipcc", "-std=c++17", "-O2", f"--offload-arch={target}", f"{PROGRAMS}/computing/{program}.hip"]
            done = host.run([*argv, *libraries, "-o", f"/root/{name}"], check=False)
            if done.returncode:
                assert "invalid target ID" in done.stderr or "cannot find ROCm device library" in done.stderr
                return None
            (built.directory / name).write_bytes(host.path(f"/root/{name}").read_bytes())
            (built.directory / name).chmod(0o755)
            return name

        built.directory = tmp_path_factory.mktemp("programs")
        yield built


def test_every_release_of_debians_has_a_runtime_to_try():
    catalog = shipped_catalog()
    ours = {
        name
        for name, release in catalog.releases.items()
        if release.channel == "distro"
        and any(catalog.systems[each].distribution == "debian" for each in release.systems)
    }
    assert ours == set(RUNTIMES)


@pytest.mark.parametrize(("release", "target"), ROWS)
def test_a_planned_route_computes_and_a_refused_one_does_not(lab, built, tmp_path, release, target):
    environment = planned(tmp_path, release, target)
    host = lab(RUNTIMES[release], share={"/srv/programs": built.directory})
    cards = plug(host, target)

    def runs(code, *launcher):
        """Whether a kernel built for `code`, and rocBLAS if there is one, each load that code and give right values."""
        programs = [(built(release, "faults", code), ["sound"])]
        if not shipped_catalog().releases[release].lacks:
            programs.append((built(release, "products", "gfx1030"), SIZES.get((release, target), ["8", "130"])))
        for program, arguments in programs:
            if not program:
                return False
            done = host.run(["timeout", "900", *launcher, f"/srv/programs/{program}", *arguments], check=False)
            activity = cards.activity()
            print(program, done.returncode, set(activity.code_objects), len(activity.dispatches), done.stderr[-300:])
            assert done.returncode not in (124, NOT_MODELLED)
            if set(re.findall(r": (\d+) of \d+ wrong$", done.stdout, re.M)) != {"0"}:
                return False
            if done.returncode or code not in activity.code_objects or set(activity.dispatches) != {target}:
                return False
        return True

    if environment is None:
        assert not runs(target)
        return
    host.write("/var/lib/rocmenv/environments/row.json", msgspec.json.encode(environment).decode())
    (code,) = environment.build_targets
    assert runs(code, "rocmenv", "run", "--env", "row", "--")
    if "HSA_OVERRIDE_GFX_VERSION" in environment.variables:
        assert not runs(code), "the override is not needed"


def planned(directory, release, target):
    """What the planner makes of the card. An image has the layer's packages, so its record is put to the host."""
    system = next(iter(shipped_catalog().releases[release].systems))
    try:
        files = MachineFiles(directory, system).probed(engines=["podman"]).package("crun")
        plan = install(files, target, release=release, name="row", host=False)
    except RefusedError as refusal:
        if target not in refusal.message:
            raise
        return None
    (environment,) = plan.environments
    assert environment.release == release
    return msgspec.structs.replace(environment, kind="system", scope="machine", details={})
