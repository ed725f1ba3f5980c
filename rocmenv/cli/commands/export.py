"""`rocmenv export`"""

import os
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer

from rocmenv.cli.changes import read_context
from rocmenv.cli.options import Json
from rocmenv.cli.render.output import console, megabytes, print_json, say
from rocmenv.environments.select import named
from rocmenv.errors import RefusedError
from rocmenv.formats.record import Environment
from rocmenv.planning.plan import MB
from rocmenv.provision.export import export_bundle, export_directory, export_oci_archive

FORMATS = "bundle, for `rocmenv import`. For a container also oci, or directory with a Containerfile."


def command(
    name: Annotated[str, typer.Argument(metavar="ENV", help="The environment.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write it.")],
    form: Annotated[Literal["bundle", "oci", "directory"], typer.Option("--format", help=FORMATS)] = "bundle",
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it is there.")] = False,
    as_json: Json = False,
) -> None:
    """Write an environment to a file, to use it on another machine."""
    environment = msgspec.convert(named(name), Environment)
    replaceable = (file.is_dir() and not os.listdir(file)) if form == "directory" else (force and file.is_file())
    if os.path.lexists(file) and not replaceable:
        may_force = form != "directory" and file.is_file()
        hint = "choose another name, or add --force" if may_force else "choose another name"
        raise RefusedError("file-exists", f"{file} is there already", hint)
    with console(stderr=True).status(f"Writing {file}", spinner="line"):
        if form == "directory":
            export_directory(environment, file, read_context())
        elif form == "oci":
            export_oci_archive(environment, file)
        else:
            for warning in export_bundle(environment, file, read_context()):
                say(warning, "warning")
    size = file.stat().st_size if file.is_file() else None
    if as_json:
        print_json({"path": os.path.abspath(file), "format": form, "bytes": size})
    say(f"Wrote {environment.name} to {file}" + (f" ({megabytes(size // MB)})." if size else "."))
