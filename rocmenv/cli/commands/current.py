"""`rocmenv current`"""

from rocmenv.cli.fast import show
from rocmenv.cli.options import Json


def command(as_json: Json = False) -> None:
    """Name the selected environment, and what selected it."""
    show.show_current(as_json=as_json)
