"""`rocmenv lock`"""

import json
import os
from typing import Annotated, Literal

import typer

from rocmenv.cli.changes import read_context, selected_environment
from rocmenv.cli.options import Json
from rocmenv.cli.render.output import print_json, say
from rocmenv.cli.render.plans import print_notes
from rocmenv.cli.syncing import adopt_lock
from rocmenv.environments.store import replace_file
from rocmenv.errors import InputError, RocmenvError
from rocmenv.formats.checksum import seal
from rocmenv.formats.cyclonedx import bill_of_materials
from rocmenv.planning.plan import Note
from rocmenv.project.tree import project_meant, write_file
from rocmenv.provision.lock_contents import contents_of, distribution_of, lock_for, without_hashes

FILE_NAMES = {"lock": "rocmenv.lock", "cyclonedx": "rocmenv.cdx.json"}


def command(
    name: Annotated[str | None, typer.Argument(metavar="[ENV]", help="By default the selected environment.")] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Where to write it; - is standard output. By default rocmenv.lock or rocmenv.cdx.json.",
        ),
    ] = None,
    form: Annotated[
        Literal["lock", "cyclonedx"], typer.Option("--format", help="A lock, or a bill of materials.")
    ] = "lock",
    as_json: Json = False,
) -> None:
    """Write down every package of an environment with its hash, for `rocmenv install --locked` on any machine."""
    environment = selected_environment(name)
    context = read_context()
    if form == "lock":
        lock = lock_for(environment, context)
        text = seal(lock)
    else:
        lock = contents_of(environment, context)
        text = json.dumps(bill_of_materials(lock, environment, distribution_of(lock, context)), indent=2) + "\n"
    if unhashed := without_hashes(lock):
        print_notes(
            (Note("lock-without-hashes", "warning", f"no index gave a hash for {', '.join(unhashed)}"),), stderr=True
        )
    project = project_meant(name) if form == "lock" and output is None else None
    output = project.lock_file if project else FILE_NAMES[form] if output is None else output
    if output == "-":
        print(text, end="")
        return
    if project:
        write_file(output, text.encode())
        adopt_lock(project, environment, context)
    else:
        _write(output, text)
    if as_json:
        print_json({"path": os.path.abspath(output), "lock": lock})
    count = len(lock.packages) + len(lock.dependencies) + len(lock.python_packages)
    say(f"{'Locked' if form == 'lock' else 'Listed'} the {count} packages of {lock.name} in {output}.")


def _write(output: str, text: str) -> None:
    if os.path.exists(output) and not os.path.isfile(output):
        raise InputError("cannot-write", f"{output} is not a plain file", "give another --output, or - for stdout")
    try:
        replace_file(os.path.realpath(output), text.encode())
    except OSError as error:
        raise RocmenvError(
            "cannot-write", f"cannot write {output}: {error.strerror}", "give another --output"
        ) from None
