"""A release's packages for one system, whether that is the host or an image."""

import msgspec

from rocmenv.catalog.releases import Release
from rocmenv.catalog.systems import SystemProfile
from rocmenv.formats.record import Environment
from rocmenv.planning.apt import vendor
from rocmenv.planning.apt.archive import archive_files
from rocmenv.planning.request import Context
from rocmenv.planning.steps import PackageSet


def package_set(environment: Environment, release: Release, system: SystemProfile, context: Context) -> PackageSet:
    """An image's own archive is set up with its base, so only the host needs files for that."""
    repository = release.systems[system.name]
    on_host = environment.kind == "system"
    packages = environment.packages + environment.extra_packages
    if repository.url:
        files = vendor.repository_files(release, system, context, on_host=on_host)
        return msgspec.structs.replace(files, packages=packages)
    if not on_host or context.machine.apt.archive is None:
        return PackageSet(packages=packages)
    files_of_ours = archive_files(context, suite=None, component=repository.component, wanted=packages)
    return PackageSet(packages=packages, files=files_of_ours)
