"""`rocmenv detect`"""

from typing import Annotated

import typer

from rocmenv.catalog.load import load_catalog
from rocmenv.cli.fast import detect
from rocmenv.cli.options import Json, Root, refuse_together
from rocmenv.cli.render.gres import gres_conf, numbering_warnings
from rocmenv.cli.render.output import say
from rocmenv.errors import InputError
from rocmenv.machine.host import read_host
from rocmenv.machine.locate import open_root

Gres = Annotated[bool, typer.Option("--gres", help="Print Slurm's gres.conf for these cards.")]
Node = Annotated[
    str | None, typer.Option("--node", metavar="NAME", help="With --gres, name the node, for a file that nodes share.")
]


def command(root: Root = None, gres: Gres = False, node: Node = None, as_json: Json = False) -> None:
    """Show the AMD GPUs and the system, and whether each card is ready. Needs no ROCm, driver or root."""
    refuse_together("--json", as_json, "--gres", gres)
    if node is not None and not gres:
        raise InputError("usage", "--node names the node in gres.conf", "add --gres")
    if not gres:
        detect.show_machine(root, as_json=as_json)
        return
    catalog = load_catalog()
    machine = read_host(catalog, open_root(root))
    print(gres_conf(machine, catalog, node), end="")
    for warning in numbering_warnings(machine, catalog):
        say(warning, "warning")
