"""`rocmenv use`"""

import os
from typing import Annotated

import msgspec
import typer

from rocmenv.catalog.load import load_catalog
from rocmenv.cli.render.output import say
from rocmenv.environments import store, write_selection
from rocmenv.environments.project import project_around
from rocmenv.environments.select import named, select_if_any, why_unusable_here, working_directory
from rocmenv.environments.selection_file import NAME_FILE, selected_name
from rocmenv.environments.store import Record
from rocmenv.errors import InputError, RocmenvError
from rocmenv.formats.record import Environment
from rocmenv.machine.read import read_machine
from rocmenv.planning.kinds.activation import plan_machine_default
from rocmenv.planning.rules.suitability import running_kernel_notes

BACK = "-"


def command(
    name: Annotated[str, typer.Argument(metavar="ENV", help="A name, the start of one, or - for the one before.")],
    for_user: Annotated[bool, typer.Option("--global", help="As your default, outside projects.")] = False,
    for_machine: Annotated[bool, typer.Option("--system", help="As the default of every user and login.")] = False,
) -> None:
    """Choose the environment for this directory and those below it, or for the project around it."""
    if for_user and for_machine:
        raise InputError("usage", "--global and --system are two different choices", "give one of them")
    directory = working_directory(os.environ)
    project = project_around(directory)
    here = project.choice_file() if project else os.path.join(directory, NAME_FILE)
    default = store.default_file("machine" if for_machine else "user")
    paths = [default] if for_machine or for_user else [here] if project else [here, default]
    path, wanted = write_selection.previous(paths) if name == BACK else (paths[0], name)
    if wanted is None:
        _withdraw(path, for_machine=for_machine)
        return
    record = named(wanted)
    if for_machine:
        record = _set_for_machine(record, path)
    else:
        write_selection.write_name(path, record["name"])
    print(f"wrote {record['name']} to {path}")
    if project and path == here and not project.owns(record):
        say(f"for you alone it now stands in for {project.file}; to go back: rocmenv sync", "note")
    _warn_of_hardware(record)
    _say_what_wins(record)


def _withdraw(path: str, *, for_machine: bool) -> None:
    if for_machine:
        raise InputError("no-previous", "the machine had no default before this one", "rocmenv use ENV --system")
    write_selection.write_name(path, None)
    print(f"removed {path}, since there was none before")


def _set_for_machine(record: Record, path: str) -> Record:
    from rocmenv.provision.apply import apply_plan

    # The caller's own environment may hide the machine's of the same name.
    record = store.read_record("machine", record["name"]) or record
    environment = _typed(record)
    plan = plan_machine_default(environment, read_machine(load_catalog()))
    if environment.details.get("engine") == "podman" and "tree" not in environment.details:
        say(f"only root can run {record['name']}, because Podman keeps root's images from other users", "warning")
    earlier = selected_name(path)
    notes = apply_plan(plan, lambda step: None)
    write_selection.remember(path, earlier, record["name"])
    for step in plan.steps:
        for file in getattr(step, "files", ()):
            print(f"wrote {file}")
    for note in notes:
        print(note)
    return record


def _warn_of_hardware(record: Record) -> None:
    if reason := why_unusable_here(record):
        say(f"{record['name']} {reason}", "warning")
    try:
        catalog = load_catalog()
        notes = running_kernel_notes(_typed(record), read_machine(catalog), catalog)
    except RocmenvError as error:
        say(f"the kernel could not be checked: {error.message}", "warning")
        return
    for note in notes:
        say(f"the running kernel does not suit {record['name']}: {note.message}", "warning")
    if notes:
        say("rocmenv install --host-only, or a reboot if you have run that already", "hint")


def _say_what_wins(record: Record) -> None:
    try:
        selection = select_if_any(None, os.environ)
    except RocmenvError as error:
        say(error.message, "warning")
        return
    if selection and selection.record["name"] != record["name"]:
        say(f"here {selection.record['name']} is still selected, by {selection.origin}", "warning")


def _typed(record: Record) -> Environment:
    try:
        return msgspec.convert(record, Environment)
    except msgspec.ValidationError as error:
        message = f"the record of {record['name']} is damaged: {error}"
        raise RocmenvError("damaged-record", message, f"rocmenv install --name {record['name']}") from None
