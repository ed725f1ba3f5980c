"""`rocmenv list`"""

import os
from typing import Annotated

import typer

from rocmenv.cli.options import Json
from rocmenv.cli.render.output import megabytes, print_json, print_table, release_label, say
from rocmenv.environments import store
from rocmenv.environments.external import external_records
from rocmenv.environments.select import is_present, select_if_any
from rocmenv.environments.store import Record
from rocmenv.environments.venvs import rebuild_command, venv_fault
from rocmenv.errors import RocmenvError


def command(
    available: Annotated[bool, typer.Option("--available", help="List what could be installed here.")] = False,
    gpus: Annotated[
        list[str] | None, typer.Option("--gpu", metavar="GPU", help="With --available: for this card.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the environments, with a star on the selected one."""
    if available or gpus:
        from rocmenv.cli.render.available import show_available

        show_available(gpus or [], as_json=as_json)
        return
    records, problems = store.scan()
    records += external_records(records)
    try:
        selection = select_if_any(None, os.environ)
    except RocmenvError as problem:
        selection = None
        problems.append(problem)
    for message in dict.fromkeys(f"{problem.message}; {problem.hint}" for problem in problems):
        say(message, "warning")
    marked = [
        record | {"current": bool(selection and selection.record == record), "fault": venv_fault(record)}
        for record in records
    ]
    for record in (record for record in marked if record["fault"]):
        say(f"{record['name']} {record['fault']}; rebuild it: {rebuild_command(record)}", "warning")
    if as_json:
        print_json({"environments": marked})
    elif marked:
        print_table(("", "NAME", "KIND", "RELEASE", "TARGETS", "SIZE", "FOR"), map(_row, marked))
    else:
        say("no environment is installed")
        say("rocmenv install", "hint")


def _row(record: Record) -> tuple[str, ...]:
    remarks = ["external"] if record["external"] else []
    if record.get("project"):
        remarks.append(f"of {record['project']}")
    if record["fault"]:
        remarks.append("broken")
    elif not is_present(record):
        remarks.append("files missing")
    return (
        "*" if record["current"] else "",
        record["name"],
        ", ".join([record["kind"], *remarks]),
        release_label(record["release"], record["rocm"]),
        ",".join(record["targets"]) or "any",
        _size(record),
        "everyone" if record["scope"] == "machine" else "you",
    )


def _size(record: Record) -> str:
    """The size to show.

    An image is measured, since the profile's estimate knows neither its base nor the GPU code pruned from it.
    """
    size = record.get("disk_mb")
    if record["kind"] == "container":
        from rocmenv.provision.images import measured_mb

        size = measured_mb(record["details"]) or size
    return megabytes(size) if isinstance(size, int) else "-"
