"""`rocmenv lock`"""

import os
from typing import Annotated

import msgspec
import typer

from rocmenv.cli.options import Json
from rocmenv.cli.render.output import print_json, say
from rocmenv.environments.select import select
from rocmenv.environments.store import replace_file
from rocmenv.errors import InputError, RocmenvError
from rocmenv.formats.checksum import seal
from rocmenv.formats.record import Environment
from rocmenv.provision.images import lock_for


def command(
    name: Annotated[str | None, typer.Argument(metavar="[ENV]", help="By default the selected environment.")] = None,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="Where to write it; - is standard output.")
    ] = "rocmenv.lock",
    as_json: Json = False,
) -> None:
    """Write down a container's base and every package, for `rocmenv install --locked` on any machine."""
    lock = lock_for(msgspec.convert(select(name, os.environ).record, Environment))
    if output == "-":
        print(seal(lock), end="")
        return
    if os.path.exists(output) and not os.path.isfile(output):
        raise InputError("cannot-write", f"{output} is not a plain file", "give another --output, or - for stdout")
    try:
        replace_file(os.path.realpath(output), seal(lock).encode())
    except OSError as error:
        raise RocmenvError(
            "cannot-write", f"cannot write {output}: {error.strerror}", "give another --output"
        ) from None
    if as_json:
        print_json({"path": os.path.abspath(output), "lock": lock})
    say(f"Locked the {len(lock.packages)} packages of {lock.name} in {output}.")
