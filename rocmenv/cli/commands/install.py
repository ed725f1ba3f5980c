"""`rocmenv install`"""

import os
import re
import shlex
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer

from rocmenv.catalog.base import Channel, KindName
from rocmenv.catalog.load import load_catalog
from rocmenv.cli.amdgpu_install import translate
from rocmenv.cli.changes import carry_out_best, read_context
from rocmenv.cli.options import DryRun, IfUnused, Json, Reboot, Root, Yes, refuse_together, require_dry_run
from rocmenv.cli.post_install import Strict, awaits_enrolment, conclude_with_checks
from rocmenv.cli.render.output import say
from rocmenv.environments.select import select
from rocmenv.errors import InputError, RocmenvError
from rocmenv.planning.commands.extend import for_environment_in_use
from rocmenv.planning.commands.install import plan_install
from rocmenv.planning.commands.spec import EnvironmentSpec, request_for
from rocmenv.planning.workloads.specs import name_in
from rocmenv.provision.apply import reboot as reboot_machine
from rocmenv.provision.workload_servers import with_server_check

CONTEXT_SETTINGS = {"allow_extra_args": True}
WHAT = "What to install"
HOST = "Kernel, firmware and driver"


def _option(panel: str, text: str, *names: str, **settings: object) -> object:
    return typer.Option(*names, help=text, rich_help_panel=panel, show_default=False, **settings)  # type: ignore[call-overload]


def command(
    invocation: typer.Context,
    gpu: Annotated[
        list[str] | None,
        _option(WHAT, 'A card, such as gfx1030 or "RX 6800". By default those here.', "--gpu", metavar="GPU"),
    ] = None,
    rocm: Annotated[str | None, _option(WHAT, "Such as 6.4, 7, latest or trixie.", metavar="RELEASE")] = None,
    rocmrelease: Annotated[str | None, typer.Option(hidden=True)] = None,
    channel: Annotated[Channel | None, _option(WHAT, "AMD's packages or the distribution's.")] = None,
    kind: Annotated[KindName | None, _option(WHAT, "The kind of environment.")] = None,
    container: Annotated[bool, _option(WHAT, "Short for --kind container.", "--container")] = False,
    usecase: Annotated[str | None, _option(WHAT, "runtime, hip, math (the default) or full.", metavar="SET")] = None,
    package: Annotated[
        list[str] | None, _option(WHAT, "Another apt package, for the selected environment.", metavar="NAME")
    ] = None,
    workloads: Annotated[
        list[str] | None,
        _option(WHAT, "Such as pytorch, pytorch==2.9 or llama.cpp:vulkan.", "--with", metavar="WORKLOAD"),
    ] = None,
    python: Annotated[str | None, _option(WHAT, "Its Python, such as 3.12.", metavar="VERSION")] = None,
    name: Annotated[str | None, _option(WHAT, "What to call the environment.", "--name", metavar="NAME")] = None,
    locked: Annotated[Path | None, _option(WHAT, "Install exactly what a lock names.", metavar="FILE")] = None,
    driver: Annotated[Literal["auto", "in-tree", "dkms"], _option(HOST, "The kernel's own driver, or AMD's.")] = "auto",
    no_dkms: Annotated[bool, typer.Option("--no-dkms", hidden=True)] = False,
    no_host: Annotated[bool, _option(HOST, "Leave the host layer as it is.", "--no-host")] = False,
    host_only: Annotated[bool, _option(HOST, "Prepare the host, and install no ROCm.", "--host-only")] = False,
    keep_kernel: Annotated[bool, _option(HOST, "Never install a kernel.", "--keep-kernel")] = False,
    bootable: Annotated[bool, _option(HOST, "Treat this as an image that a machine will boot.", "--bootable")] = False,
    apu_memory: Annotated[str | None, _option(HOST, "Memory that an APU may use.", metavar="GIB")] = None,
    workarounds: Annotated[bool, _option(HOST, "Set options that cure known faults.", "--workarounds")] = False,
    reboot: Reboot = False,
    strict: Strict = False,
    if_unused: IfUnused = False,
    dry_run: DryRun = False,
    check: Annotated[bool, typer.Option("--check", help="Rehearse the plan in Ansible's check mode.")] = False,
    yes: Yes = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Install ROCm for a card, with the kernel and firmware that it needs.

    Examples: `rocmenv install`, `rocmenv install --gpu "RX 580"`, `rocmenv install --with pytorch --dry-run`.
    """
    if invocation.args:
        _refuse_stray(" ".join(invocation.args))
    refuse_together("--no-host", no_host, "--host-only", host_only)
    refuse_together("--no-host", no_host, "--bootable", bootable)
    refuse_together("--with", bool(workloads), "--host-only", host_only)
    package_set, driver_choice, release = translate(usecase, driver, rocm, no_dkms=no_dkms, rocmrelease=rocmrelease)
    refuse_together("--python", python is not None, "--host-only", host_only)
    require_dry_run(root, dry_run=dry_run)
    spec = EnvironmentSpec(
        gpu=tuple(gpu or ()),
        rocm=release,
        channel=channel,
        kind=kind,
        container=container,
        usecase=package_set,
        package=tuple(package or ()),
        workloads=tuple(workloads or ()),
        python=python,
        name=name,
        locked=str(locked) if locked else None,
    )
    context = read_context(root).with_request(
        selected=None if root else _selected(spec),
        driver=driver_choice,
        host=not no_host,
        environments=not host_only,
        keep_kernel=keep_kernel,
        bootable=bootable,
        apu_memory_gib=None if apu_memory is None else _gibibytes(apu_memory),
        workarounds=workarounds,
        strict=strict,
    )
    spec = for_environment_in_use(spec, context)
    context = msgspec.structs.replace(context, request=request_for(spec, context.request, context.catalog))
    planner = plan_install if dry_run else with_server_check(plan_install)
    plan, applied = carry_out_best(
        planner,
        context,
        dry_run=dry_run,
        yes=yes,
        as_json=as_json,
        if_unused=if_unused,
        local=root is None,
        check=check,
    )
    check_mode = dry_run or check
    rebooting = reboot and plan.host.reboot and not (check_mode or awaits_enrolment(plan))
    conclude_with_checks(plan, context, applied=applied, as_json=as_json, check_mode=check_mode, rebooting=rebooting)
    if rebooting:
        reboot_machine()


def _selected(spec: EnvironmentSpec) -> str | None:
    try:
        record = select(None, os.environ).record
    except RocmenvError:
        return None
    # A project's environment is changed through its file.
    if record.get("project") and spec.package and not spec.name:
        say(f"{record['name']} is a project's and stays as it is; for it, use `package:` in rocmenv.yaml", "warning")
    return None if record.get("project") else str(record["name"])


def _gibibytes(text: str) -> int:
    number = re.fullmatch(r"([1-9][0-9]{0,5}) ?(?:Gi?B?)?", text, re.IGNORECASE)
    if not number:
        raise InputError("usage", f"--apu-memory {text} is not a whole number of GiB", "write it as --apu-memory 96")
    return int(number[1])


def _refuse_stray(word: str) -> None:
    option = "--rocm" if re.fullmatch(r"\d{1,2}(\.\d+)*|latest", word) else "--gpu"
    option = "--with" if name_in(word.lower()) in load_catalog().workloads else option
    raise InputError("usage", f"{word!r} needs an option before it", f"rocmenv install {option} {shlex.quote(word)}")
