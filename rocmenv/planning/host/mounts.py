"""Gives a fleet's host the inventory's list of what every container mounts."""

from rocmenv.environments.container.site_mounts import DIRECTORY, parse_mount
from rocmenv.errors import InputError
from rocmenv.machine.model import Machine
from rocmenv.planning.apt.ownership import machine_journal, write_step
from rocmenv.planning.plan import Contribution
from rocmenv.planning.steps import ConfigFiles

OWNER = "host:mounts"
MOUNTS_FILE = f"{DIRECTORY}/inventory.conf"
HEADER = "# Written by rocmenv from rocmenv_mounts. Put lines of your own in another file.\n"


def plan_mounts(mounts: tuple[str, ...], machine: Machine) -> Contribution:
    if mounts:
        files = {MOUNTS_FILE: HEADER + "".join(f"{line}\n" for line in mounts)}
        summary = f"Mount {', '.join(mounts)} in every container"
        return write_step(OWNER, files, machine, summary=summary, reason="the inventory lists them")
    withdraw = ConfigFiles(
        summary="Stop mounting the inventory's directories in containers",
        reason="it lists none any more",
        owner=OWNER,
        files={MOUNTS_FILE: None},
    )
    return Contribution(steps=(withdraw,) if MOUNTS_FILE in machine_journal(machine).files else ())


def check_mounts(mounts: tuple[str, ...]) -> None:
    """Raises for an entry that a host would pass over, or would cut short."""
    for number, line in enumerate(mounts):
        try:
            if " #" in line or line != line.strip():
                raise InputError("bad-mount", "it holds a comment, or starts or ends with a space", "take that out")
            parse_mount(line)
        except InputError as error:
            raise InputError(
                "bad-variable", f"rocmenv_mounts[{number}] is wrong: {error.message}", error.hint
            ) from None
