"""Plans the host layer of a machine with no network: the usual steps, with a bundle in the place of apt's sources."""

import msgspec

from rocmenv.catalog.base import Size
from rocmenv.errors import RefusedError
from rocmenv.formats.host_layer import HostLayer
from rocmenv.machine.model import AptSource, Kernel
from rocmenv.planning.host.kernel import choose_kernel
from rocmenv.planning.host.layer import BOOT_OWNERS, cards_on_own_driver, plan_host
from rocmenv.planning.plan import MB, Contribution, DriverInUse, Note, Step
from rocmenv.planning.request import Context
from rocmenv.planning.rules.cards import select_cards
from rocmenv.planning.steps import BundledArchive, InstallPackages, PackageSet

EXPORT_AGAIN = "run `rocmenv report` here, and on a connected machine: rocmenv export [ENV] FILE --host REPORT"


class OfflineHost(msgspec.Struct, frozen=True):
    driver: DriverInUse
    parts: Contribution
    # The kernel that boots once the plan is applied.
    kernel: Kernel | None


def plan_offline_host(context: Context) -> OfflineHost:
    """The host layer for the machine's cards. AMD's driver is neither brought nor taken away."""
    # A closed machine may have no source at all, and the bundle has the suites under the profiles' names.
    archive = AptSource(path="", uri="bundle:", suite=context.system.name, components=())
    context = context.with_machine(apt=msgspec.structs.replace(context.machine.apt, archive=archive))
    context = context.with_request(targets=(), environments=False, driver="keep")
    selection = select_cards(context)
    kernel = choose_kernel(cards_on_own_driver(selection.cards, context), context)
    driver, parts = plan_host(selection.cards, kernel, (), context)
    return OfflineHost(driver, Contribution(notes=selection.notes) + parts, kernel.next)


def downloads(step: Step) -> tuple[str, ...]:
    """The packages that a step would fetch from apt's sources."""
    return step.package_set.packages if isinstance(step, InstallPackages) and not step.bundle else ()


def from_bundle(parts: Contribution, layer: HostLayer, path: str, context: Context) -> Contribution:
    """The steps with their packages taken from the bundle. Refuses if that lacks their kernel or firmware."""
    steps = tuple(_from_bundle(step, layer, path, context) for step in parts.steps)
    names = [
        name
        for step in steps
        if isinstance(step, InstallPackages) and step.owner in BOOT_OWNERS
        for name in step.package_set.names
    ]
    message = f"no apt source is added, so {', '.join(names)} will get updates only if one of your own has them"
    notes = (Note("bundle-no-updates", "warning", message),) if names else ()
    return msgspec.structs.replace(parts, steps=steps, notes=parts.notes + notes)


def archive_of(layer: HostLayer, path: str, context: Context) -> BundledArchive | None:
    """The bundle's archive as a step takes it, or None if it has nothing for this system."""
    if layer.system != context.system.name or not layer.packages:
        return None
    return BundledArchive(
        path=path,
        sha256=layer.archive_sha256,
        suites=layer.suites,
        components=layer.components,
        keyring=context.system.keyring,
    )


def _from_bundle(step: Step, layer: HostLayer, path: str, context: Context) -> Step:
    if not isinstance(step, InstallPackages) or not downloads(step):
        return step
    archive = archive_of(layer, path, context)
    lacking = [name for name in downloads(step) if not archive or name not in layer.packages]
    if lacking and step.owner in BOOT_OWNERS:
        made_for = "another machine" if layer.system == context.system.name else layer.system
        message = f"the bundle's host layer was made for {made_for}, and lacks {', '.join(lacking)}: {step.reason}"
        raise RefusedError("host-layer-unfit", message, f"{EXPORT_AGAIN}; or leave the host as it is with --no-host")
    if lacking:
        return step
    return msgspec.structs.replace(
        step,
        summary=f"{step.summary}, out of {path}",
        size=step.size and Size(0, step.size.disk_mb),
        scratch_mb=layer.archive_bytes // MB,
        # A source that cannot be reached would only break `apt update`.
        package_set=PackageSet(packages=step.package_set.packages, upgrade=step.package_set.upgrade),
        archive=archive,
    )
