"""Environments that hold none of a release's packages, and a release as an image with workloads sees it."""

from collections.abc import Iterator

import msgspec

from rocmenv.catalog.base import KindName, Size
from rocmenv.catalog.releases import Release, Repository
from rocmenv.formats.record import Environment
from rocmenv.planning.request import Context
from rocmenv.planning.rules.restrictions import is_served
from rocmenv.planning.workloads.placement import has_recipes, has_wheels
from rocmenv.planning.workloads.specs import WorkloadSpec

# What the installer itself needs inside an image.
INSTALLER_PACKAGES = ("python3", "ca-certificates")
WHEEL_PACKAGES = ("python3-venv",)


def bare_places(wishes: tuple[WorkloadSpec, ...], context: Context) -> Iterator[tuple[Release, KindName]]:
    """The releases that the workloads bring along, and then the systems alone, with no ROCm."""
    releases = context.catalog.releases
    variants = (variant for wish in wishes for variant in wish.variants if variant.rocm == "brings")
    for release in (releases[name] for name in dict.fromkeys(name for each in variants for name in each.releases)):
        if not release.wheels:
            yield release, "venv"
        if release.container_base:
            yield without_packages(release), "container"
    yield host_release(context), "system"
    yield host_release(context), "venv"
    for release in releases.values():
        if release.channel == "distro" and release.container_base and release.standing != "on-request":
            yield _without_rocm(release), "container"


def bare_release(environment: Environment, context: Context) -> Release | None:
    """The release of a bare environment's route."""
    if environment.kind != "container" and not environment.rocm:
        return msgspec.structs.replace(host_release(context), name=environment.release)
    release = context.catalog.releases.get(environment.release)
    return release and (without_packages(release) if environment.rocm else _without_rocm(release))


def host_release(context: Context) -> Release:
    name = context.system.name if is_served(context) else ""
    return Release(
        name=name,
        channel="distro",
        rocm="",
        line="",
        checked="installed",
        targets=(),
        systems={},
        packages={},
        prefix="/usr",
        sources=(),
    )


def without_packages(release: Release) -> Release:
    systems = {name: Repository() if each.url else each for name, each in release.systems.items()}
    return msgspec.structs.replace(release, systems=systems, packages={}, sizes={}, kernel_files=(), variables={})


def release_for(environment: Environment, release: Release) -> Release:
    """An image gets its workloads' packages with ROCm's, so that one lock holds both."""
    if environment.kind != "container" or not environment.builds:
        return release
    release = without_packages(release) if environment.bare else release
    builds = environment.builds.values()
    added = tuple(name for build in builds for name in build.packages)
    added += INSTALLER_PACKAGES * has_recipes(environment) + WHEEL_PACKAGES * has_wheels(environment)
    usecase = environment.usecase
    own = release.sizes.get(usecase, Size(0, 0))
    size = Size(
        own.download_mb + sum(each.download_mb for each in builds), own.disk_mb + sum(each.disk_mb for each in builds)
    )
    packages = release.packages | {usecase: release.packages.get(usecase, ()) + added}
    return msgspec.structs.replace(release, packages=packages, sizes={usecase: size})


def _without_rocm(release: Release) -> Release:
    return msgspec.structs.replace(without_packages(release), rocm="", lacks="", poisoned_by=())
