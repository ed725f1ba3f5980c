"""Plans `rocmenv doctor --fix`: the safe repairs, and the removals that were asked for."""

from collections.abc import Collection
from typing import Literal

import msgspec

from rocmenv.doctor.checks import packages
from rocmenv.doctor.checks.access import shut_out_services
from rocmenv.doctor.checks.driver import orphaned_firmware
from rocmenv.doctor.checks.environments import BROKEN, stripped_environments
from rocmenv.doctor.checks.libraries import missing_headers, replaced_torches
from rocmenv.doctor.checks.stores import EXPOSED
from rocmenv.doctor.diagnose import examine
from rocmenv.doctor.findings import FIX, Diagnosis, Observation
from rocmenv.errors import RefusedError
from rocmenv.machine.inspection.model import VendorSource
from rocmenv.machine.modules import DRIVER_MODULE
from rocmenv.planning.apt.ownership import count_packages, list_packages, machine_journal
from rocmenv.planning.apt.secrets import hiding_steps
from rocmenv.planning.apt.stale_sources import plan_sources
from rocmenv.planning.commands.damaged_store import STORE_DAMAGED, plan_store_repairs
from rocmenv.planning.commands.install_repairs import plan_repair
from rocmenv.planning.commands.preflight import assemble
from rocmenv.planning.host import driver_removal, module_options
from rocmenv.planning.host.access import plan_access
from rocmenv.planning.host.driver_removal import FAILED_DRIVER, installed_driver, without_driver
from rocmenv.planning.host.firmware import plan_firmware
from rocmenv.planning.host.layer import BOOT_OWNERS
from rocmenv.planning.kinds.workload_steps import restore_workloads
from rocmenv.planning.plan import Contribution, Note, Plan, Step
from rocmenv.planning.request import Request
from rocmenv.planning.rules.history import REPAIR
from rocmenv.planning.rules.suitability import kernel_notes, rejects
from rocmenv.planning.steps import (
    DeviceGroups,
    FinishDpkg,
    InstallPackages,
    KeepPackages,
    PackageSet,
    PrepareBoot,
    RemoveDriver,
    RemovePackages,
    SetAside,
)

Removal = Literal["rocm", "graphics", "driver"]
OWNER = "host:repair"
PARTS = {"rocm": "AMD's ROCm", "graphics": "AMD's graphics stack"}
SOURCE_CAUSES = ("apt-source-broken", "apt-source-duplicate", "os-release-unsupported", "installer-unfinished")


def plan_repairs(diagnosis: Diagnosis, only: Collection[str] = (), removals: Collection[Removal] = ()) -> Plan:
    """Plans the repair of all that is fixable, or of the findings whose ids are in `only`, and the `removals`."""
    machine = diagnosis.machine
    signs = [each for each in examine(diagnosis) if each.fixable and (not only or each.id in only)]
    causes = {each.id for each in signs}
    if STORE_DAMAGED in causes:
        # What else is ours to repair can be told only from a sound store.
        return assemble(REPAIR, "mend rocmenv's store", plan_store_repairs(diagnosis.context), machine)
    driver = _driver_removal(causes, removals, diagnosis)
    going = {"rocm": packages.foreign_rocm(diagnosis), "graphics": packages.vendor_graphics(diagnosis)}
    offers = tuple(_offer(kind, names) for kind, names in going.items() if names and kind not in removals)
    going = {kind: names for kind, names in going.items() if names and kind in removals}
    broken = {(each.evidence.file, each.evidence.line): each for each in signs if each.id in SOURCE_CAUSES}

    # apt may not start before bad sources are gone, DKMS not before stale trees are, and nothing before dpkg is whole.
    parts = _files(signs) + _sources({place: each.evidence.text for place, each in broken.items()}, diagnosis)
    parts += plan_sources(diagnosis.context) if "apt-source-outdated" in causes else Contribution()
    parts += _copies(driver, going, diagnosis, sources_stay=not broken)
    uses_dpkg = (
        driver or going or causes & {"dpkg-unfinished", "cxx-headers-missing", "firmware-missing", "firmware-bad"}
    )
    if machine.apt.unfinished and uses_dpkg:
        parts += _finish_dpkg(driver, diagnosis)
    parts += _steps(driver) if driver else Contribution()
    for kind, names in going.items():
        parts += _removal(kind, tuple(names))
    parts += Contribution(reboot="graphics" in going)
    if driver or causes & {"firmware-missing", "firmware-bad"}:
        parts += _firmware(diagnosis, without=driver is not None)
    parts += _sources(_left_over(driver, going, diagnosis, besides=broken), diagnosis)
    parts += _headers(diagnosis) if "cxx-headers-missing" in causes else Contribution()
    parts += _groups(signs, diagnosis) if "device-permissions" in causes else Contribution()
    parts += _environments(causes, diagnosis)
    parts += _steps(*hiding_steps(machine)) if EXPOSED in causes else Contribution()
    parts += _prepare_boot(parts, diagnosis) + Contribution(notes=offers)

    # The first step that needs dpkg finishes it, whoever left it so.
    apt = msgspec.structs.replace(machine.apt, unfinished=False)
    return assemble(REPAIR, "repair this machine", parts, msgspec.structs.replace(machine, apt=apt))


def _environments(causes: set[str], diagnosis: Diagnosis) -> Contribution:
    """Plans the rebuild of stripped environments, and puts torch back where it was only replaced."""
    replaced = [record for record, _ in replaced_torches(diagnosis) if "torch-wrong-build" in causes]
    parts = Contribution()
    for record, fault in stripped_environments(diagnosis):
        if BROKEN in causes or record in replaced:
            # A user's own environment is mended without root.
            parts += plan_repair(record, fault, diagnosis.context.with_request(host=record.scope != "user"))[0]
            replaced = [each for each in replaced if each != record]
    for record in replaced:
        parts += restore_workloads(record, diagnosis.context)
    return parts


def _steps(*steps: Step) -> Contribution:
    return Contribution(steps=steps)


def _removal(kind: str, names: tuple[str, ...]) -> Contribution:
    summary, reason = f"Remove {PARTS[kind]} ({list_packages(names)})", f"you gave --remove {kind}"
    return _steps(RemovePackages(summary=summary, reason=reason, owner=f"{OWNER}-{kind}", remove=names))


def _offer(kind: str, names: list[str]) -> Note:
    listed = count_packages(tuple(names))
    message = f"{PARTS[kind]} from another installer stays ({listed}); `{FIX} --remove {kind}` removes it"
    return Note(f"offer-{kind}", "info", message)


def _driver_removal(causes: set[str], removals: Collection[Removal], diagnosis: Diagnosis) -> RemoveDriver | None:
    driver, orphans = installed_driver(diagnosis.context), tuple(orphaned_firmware(diagnosis))
    if orphans and ("firmware-bad" in causes or "driver" in removals):
        summary = f"Remove AMD's firmware ({', '.join(orphans)})"
        reason = "its driver is gone, and it hides the distribution's"
        return RemoveDriver(summary=summary, reason=reason, owner=driver_removal.OWNER, remove=orphans, driver=orphans)
    has_failed = "dkms-build-failed" in causes
    if driver is None or not (has_failed or "driver" in removals):
        return None
    # A DKMS driver in a guest drives nothing, and is as much in the way there.
    system = msgspec.structs.replace(diagnosis.machine.system, wsl=False, in_container=False)
    probed = msgspec.structs.replace(diagnosis.machine.probed, privilege="sudo")
    machine = msgspec.structs.replace(diagnosis.machine, system=system, probed=probed)
    (step,) = driver_removal.plan_removal(driver, msgspec.structs.replace(diagnosis.context, machine=machine)).steps
    assert isinstance(step, RemoveDriver)
    is_foreign = driver.package not in machine_journal(diagnosis.machine).packages
    reason = "its build failed" if has_failed else "you gave --remove driver"
    return msgspec.structs.replace(
        step, reason=reason, owner=FAILED_DRIVER if has_failed and is_foreign else step.owner
    )


def _files(signs: list[Observation]) -> Contribution:
    steps = [
        SetAside(
            summary=f"Set aside {each.evidence.file}",
            reason="its source is gone, which stops DKMS",
            owner=OWNER,
            path=each.evidence.file,
        )
        for each in signs
        if each.id == "dkms-stale-tree" and each.evidence.file
    ]
    blocks = [each.evidence for each in signs if each.id == "driver-load-blocked"]
    for path in dict.fromkeys(each.file or "" for each in blocks):
        lines = tuple(each.line or 0 for each in blocks if each.file == path)
        reason = f"it keeps {DRIVER_MODULE} from loading; decline if that is meant"
        steps.append(_disabling(path, lines, DRIVER_MODULE, reason, module_options.OWNER))
    return _steps(*steps)


def _disabling(path: str, lines: tuple[int, ...], expected: str, reason: str, owner: str) -> SetAside:
    summary = f"Disable line {', '.join(map(str, lines))} of {path}"
    return SetAside(summary=summary, reason=reason, owner=owner, path=path, lines=lines, expected=expected)


FileLine = tuple[str | None, int | None]


def _sources(reasons: dict[FileLine, str], diagnosis: Diagnosis) -> Contribution:
    """Plans the disabling of these apt sources.

    A file is set aside whole if it holds nothing else. In the one-line format a single entry can be disabled.
    """
    parts = Contribution()
    for path in dict.fromkeys(path for path, _ in reasons if path):
        going = [each for each in diagnosis.inspection.sources if each.path == path and (path, each.line) in reasons]
        reason = reasons[path, going[0].line]
        lines = tuple(sorted({each.line for each in going if each.line}))
        if len(going) == sum(each.path == path for each in diagnosis.machine.apt.sources):
            parts += _steps(SetAside(summary=f"Set aside {path}", reason=reason, owner=OWNER, path=path))
        elif path.endswith(".list") and lines:
            parts += _steps(_disabling(path, lines, "deb", reason, OWNER))
        else:
            message = f"{path} also holds sources that stay; add `Enabled: no` to the entry for {reason}"
            parts += Contribution(notes=(Note("source-kept", "warning", message),))
    return parts


def _left_over(
    driver: RemoveDriver | None, going: Collection[str], diagnosis: Diagnosis, besides: Collection[FileLine]
) -> dict[FileLine, str]:
    """The sources whose last packages this plan removes."""
    has_driver = installed_driver(diagnosis.context) and not driver
    has_graphics = packages.vendor_graphics(diagnosis) and "graphics" not in going
    # rocmenv uses a source that was there before it, in place of one of its own.
    serves_own = any(each.kind == "system" for each in diagnosis.machine.own_environments)

    def is_left_over(source: VendorSource) -> bool:
        if packages.carries_driver(source, diagnosis):
            return bool(driver or "graphics" in going) and not has_driver and not has_graphics
        return "rocm" in going and not serves_own and packages.carries_rocm(source, diagnosis)

    disabled = {path for path, _ in besides}
    return {
        (source.path, source.line): packages.source_evidence(source, "nothing from it is left").text
        for source in packages.foreign_sources(diagnosis)
        if is_left_over(source) and source.path not in disabled
    }


def _copies(
    driver: RemoveDriver | None, going: dict[str, list[str]], diagnosis: Diagnosis, *, sources_stay: bool
) -> Contribution:
    """Plans copies of the packages that go, for a rollback.

    ROCm runs to gigabytes, so it is copied only where no source could bring it back.
    """
    has_source = sources_stay and any(packages.carries_rocm(each, diagnosis) for each in diagnosis.inspection.sources)
    wanted = {f"{OWNER}-{kind}": tuple(names) for kind, names in going.items() if kind != "rocm" or not has_source}
    if driver and driver.owner != FAILED_DRIVER:
        wanted[driver.owner] = driver.driver
    return _steps(
        *(
            KeepPackages(
                summary=f"Keep a copy of {count_packages(names)}", reason="for a rollback", owner=owner, names=names
            )
            for owner, names in wanted.items()
        )
    )


def _finish_dpkg(driver: RemoveDriver | None, diagnosis: Diagnosis) -> Contribution:
    unfinished = tuple(
        name for name in packages.unfinished_packages(diagnosis) if not driver or name not in driver.driver
    )
    step = FinishDpkg(
        summary="Finish dpkg's work"
        + (f" on {count_packages(unfinished)}" if unfinished else "")
        + (", without AMD's driver" if driver else ""),
        reason="nothing else can be installed until then",
        owner=driver.owner if driver else OWNER,
        remove=driver.driver if driver else (),
    )
    return _steps(step)


def _firmware(diagnosis: Diagnosis, *, without: bool) -> Contribution:
    """What the kernel's own driver needs of the machine, as it will be `without` AMD's."""
    if not diagnosis.has_profile:
        return Contribution()
    context = diagnosis.context
    if without:
        context = without_driver(msgspec.structs.replace(context, request=Request(driver="in-tree")))
    kernel = diagnosis.machine.boot.next or diagnosis.machine.boot.running
    notes = [
        note for card in diagnosis.cards for note in kernel_notes(card.target, kernel, diagnosis.machine) if without
    ]
    advice = tuple(
        Note(note.id, "warning", f"{note.message}; next run: rocmenv install --host-only")
        for note in notes
        if rejects([note])
    )
    try:
        return plan_firmware(diagnosis.cards, context) + Contribution(notes=advice)
    except RefusedError as refusal:
        return Contribution(notes=(*advice, Note(refusal.code, "warning", refusal.message)))


def _headers(diagnosis: Diagnosis) -> Contribution:
    names = tuple(missing_headers(diagnosis))
    reason = "clang takes its C++ headers from the newest GCC"
    return _steps(
        InstallPackages(
            summary=f"Install {', '.join(names)}",
            reason=reason,
            owner=f"{OWNER}-headers",
            package_set=PackageSet(packages=names),
        )
    )


def _groups(signs: list[Observation], diagnosis: Diagnosis) -> Contribution:
    is_shut_out = any(
        each.id == "device-permissions" and (each.evidence.file or "").startswith("/dev/") for each in signs
    )
    parts = plan_access(diagnosis.cards, diagnosis.context) if is_shut_out else Contribution()
    for service, groups in shut_out_services(diagnosis):
        summary = f"Add {service.user} to {' and '.join(groups)}"
        note = Note("restart-due", "info", f"afterwards run: sudo systemctl restart {service.unit}")
        parts += Contribution(
            steps=(DeviceGroups(summary=summary, reason=f"{service.unit} runs as it", user=service.user, join=groups),),
            notes=(note,),
        )
    return parts


def _prepare_boot(parts: Contribution, diagnosis: Diagnosis) -> Contribution:
    owners = {step.owner for step in parts.steps if isinstance(step, SetAside | InstallPackages | RemoveDriver)}
    last = next(reversed(machine_journal(diagnosis.machine).runs), None)
    # What an interrupted repair has mended is no longer found, and may still be in the initramfs.
    if last and last.action == REPAIR and last.state == "started" and not last.boot_prepared:
        owners |= {each.owner for each in last.set_aside.values()} | {each.owner for each in last.packages.values()}
    if owners.isdisjoint((*BOOT_OWNERS, FAILED_DRIVER)) or diagnosis.machine.system.wsl:
        return Contribution()
    boot = diagnosis.machine.boot
    # AMD's driver and the blacklist are in the initramfs of every kernel that was installed meanwhile.
    releases: list[str | None] = [
        kernel.release for kernel in (boot.next, boot.running) if kernel and kernel in boot.installed
    ]
    steps = (
        PrepareBoot(
            summary=f"Rebuild the initramfs of {release}" if release else "Rebuild the initramfs",
            reason="it holds the driver, its firmware and the blacklists",
            rebuild_initramfs=True,
            kernel=release,
        )
        for release in dict.fromkeys(releases or [None])
    )
    return Contribution(steps=tuple(steps), reboot=True)
