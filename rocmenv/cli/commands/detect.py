"""`rocmenv detect`"""

from rocmenv.cli.fast import detect
from rocmenv.cli.options import Json, Root


def command(root: Root = None, as_json: Json = False) -> None:
    """Show the AMD GPUs and the system, and whether each card is ready. Needs no ROCm, driver or root."""
    detect.show_machine(root, as_json=as_json)
