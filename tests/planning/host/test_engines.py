"""What is planned for an engine that fails or is unfit, and for the users of a machine-wide container."""

import pytest

from rocmenv.planning.host.engines import ANY_ENGINE, OWNER, TREES_OWNER, USUAL_RUNTIME, remove_setting
from rocmenv.planning.steps import BuildImage, DeviceAcl, UnpackImage
from tests.machines import MachineFiles
from tests.planning.plans import USER, context, install, notes, packages, refusal, steps_of

DEVICES = {"/dev/kfd": {"mode": 0o660, "group": "render", "gid": 104, "accessible": True}}
STORES = {"machine": "/var/lib/rocmenv", "user": "/home/user/.local/share/rocmenv"}
SNAP = "the Docker snap is confined"


@pytest.fixture
def users(tmp_path):
    files = MachineFiles(tmp_path / "machine", "bookworm").card("gfx803")
    return files.probed(account=USER, devices=DEVICES, stores=STORES)


@pytest.fixture
def roots(tmp_path):
    return MachineFiles(tmp_path / "machine", "noble").card("gfx803").probed(privilege="root", account=None)


def test_runc_is_tried_before_the_engine_is_given_up(users):
    (first,) = steps_of(install(users), BuildImage)
    plan = install(users, unavailable={first.runtime_unavailable_as: "broken"})
    (second,) = steps_of(plan, BuildImage)
    assert (first.engine[-1], second.engine[-1]) == ("--runtime=crun", "--runtime=runc")
    assert (second.runtime_unavailable_as, second.unavailable_as) == ("", ANY_ENGINE)
    assert "runc" in packages(plan, OWNER)
    assert steps_of(plan, DeviceAcl)


def test_later_installs_keep_the_runtime_that_worked(users):
    (environment,) = install(users, unavailable={USUAL_RUNTIME: "broken"}).environments
    users.record(environment)
    assert install(users).environments[0].details == environment.details
    assert install(users, name="second").environments[0].details["runtime"] == "runc"


def test_a_runc_that_cannot_be_installed_is_not_tried(users):
    users.package("podman").package("crun").probed(engines=["podman"], privilege="none")
    assert steps_of(install(users), BuildImage)[0].runtime_unavailable_as == ""


def test_an_unfit_docker_is_named_and_podman_is_taken(users):
    plan = install(users.probed(docker_blocked=SNAP))
    assert plan.environments[0].details["engine"] == "podman"
    assert SNAP in notes(plan)["docker-unfit"].message
    assert SNAP in refusal(users, kind="container", engine="docker").message


@pytest.mark.parametrize(
    ("probed", "expected"),
    [
        ({}, {"bubblewrap", "uidmap", "fuse-overlayfs", "crun"}),
        ({"engines": ["docker"]}, {"bubblewrap"}),
        (
            {"engines": ["docker"], "namespaces_restricted": True},
            {"bubblewrap", "uidmap", "fuse-overlayfs", "crun", "podman"},
        ),
    ],
    ids=["podman", "docker", "docker-without-bubblewrap"],
)
def test_root_installs_a_way_in_for_users(roots, probed, expected):
    assert set(packages(install(roots.probed(**probed)), TREES_OWNER)) == expected


def test_installing_again_gives_an_existing_container_its_way_in(roots):
    roots.package("podman").package("bubblewrap").probed(engines=["podman"], namespaces_restricted=True)
    roots.record(install(roots).environments[0])
    plan = install(roots)
    assert {"uidmap", "crun"} <= set(packages(plan, TREES_OWNER))
    assert steps_of(plan, BuildImage) == []


@pytest.mark.parametrize(("driver", "counted"), [("overlay2", False), ("overlayfs", True), ("zfs", True)])
def test_a_tree_takes_room_unless_it_can_be_linked(roots, driver, counted):
    (step,) = steps_of(install(roots.probed(engines=["docker"], docker_driver=driver)), UnpackImage)
    assert bool(step.size) == counted


def test_podmans_setting_is_removed_only_where_there_is_one(users):
    assert remove_setting(context(users)).steps == ()
    (step,) = remove_setting(context(users.probed(podman_setting=True))).steps
    assert (step.scope, step.engine[0], step.images) == ("user", "podman", ())
