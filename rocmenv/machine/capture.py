"""A capture holds exactly what was read of a machine, so that reading it again gives the same answers."""

import msgspec

from rocmenv.catalog.model import Catalog
from rocmenv.machine.inspection.read import INSPECTION, inspect
from rocmenv.machine.read import read_root
from rocmenv.machine.redaction import Redacted, redact
from rocmenv.machine.root import Node, Root
from rocmenv.machine.stores import MANIFEST


class Recorder(Root):
    """Passes every question on to another root and notes the answer.

    A file that was only seen, not read, is noted without content.
    """

    def __init__(self, source: Root) -> None:
        super().__init__(source.label, live=source.live)
        self.source = source
        self.nodes: dict[str, Node] = {}

    def node(self, real: str) -> Node | None:
        node = self.source.node(real)
        if node and node.kind in ("directory", "link"):
            self.nodes[real] = node
        elif node:
            self.nodes.setdefault(real, Node("file"))
        return node

    def read(self, real: str, limit: int) -> bytes | None:
        return self.source.read(real, limit)

    def entries(self, real: str) -> list[str]:
        names = self.source.entries(real)
        for name in filter(str.isprintable, names):
            self.nodes.setdefault(f"{real}/{name}", Node("file"))
        return names

    def note(self, real: str, kept: bytes) -> None:
        self.nodes[real] = Node("file", max(kept, self.nodes[real].content or b"", key=len))


def capture(catalog: Catalog, recorder: Recorder) -> Redacted:
    """Reads the machine through `recorder`, and returns all that was ever read through it, redacted.

    The inspection looks into shell files and home directories, so only its outcome is kept, and no trace of its search.
    """
    machine = read_root(catalog, recorder)
    outcomes = {MANIFEST: machine.probed, INSPECTION: inspect(machine, catalog, recorder.source).inspection}
    nodes = recorder.nodes | {path: Node("file", msgspec.json.encode(value)) for path, value in outcomes.items()}
    return redact(catalog, nodes, recorder.source)
