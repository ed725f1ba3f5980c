"""Writes Slurm's gres.conf for a machine."""

import re
from collections import Counter

from rocmenv.catalog.model import Catalog
from rocmenv.errors import InputError, RocmenvError
from rocmenv.machine.model import Gpu, Machine
from rocmenv.planning.request import Context, Request
from rocmenv.planning.rules.cards import working_cards

NODE_NAMES = re.compile(r"[\w.,\[\]-]+", re.ASCII)


def gres_conf(machine: Machine, catalog: Catalog, node: str | None) -> str:
    """A line for each card or partition, in the runtime's order, and as comments what slurm.conf needs."""
    if node is not None and not NODE_NAMES.fullmatch(node):
        raise InputError("usage", f"{node!r} is not a node's name", "give it as slurm.conf has it, such as node[1-8]")
    gpus = _offered(machine, catalog)
    if not gpus:
        raise RocmenvError("no-gpu", "no card here can run ROCm, so there is nothing to offer Slurm", "rocmenv detect")
    for gpu in gpus:
        if not gpu.kfd_nodes or len(gpu.render_minors) != len(gpu.kfd_nodes):
            message = f"the compute driver shows no device for {gpu.name} at {gpu.pci_address}"
            raise RocmenvError("driver-not-ready", message, "run this outside any job; or see: rocmenv doctor")
    devices = sorted((*each, gpu.target) for gpu in gpus for each in zip(gpu.kfd_nodes, gpu.render_minors, strict=True))
    counts = ",".join(f"gpu:{target}:{count}" for target, count in Counter(each[2] for each in devices).items())
    lines = [f"# slurm.conf needs GresTypes=gpu, and on this node's line: Gres={counts}"]
    start = f"NodeName={node} " if node else ""
    # The flag has Slurm set ROCR_VISIBLE_DEVICES alone. HIP would apply CUDA_VISIBLE_DEVICES on top of that.
    lines += (
        f"{start}Name=gpu Type={target} File=/dev/dri/renderD{minor} Flags=amd_gpu_env" for _, minor, target in devices
    )
    return "".join(f"{line}\n" for line in lines)


def numbering_warnings(machine: Machine, catalog: Catalog) -> list[str]:
    """Slurm numbers the cards that it offers, and the runtime all that it sees."""
    offered = _offered(machine, catalog)
    last = max(number for gpu in offered for number in gpu.kfd_nodes)
    return [
        f"the runtime counts {gpu.name} before an offered card, so jobs would get the wrong one; switch it off"
        for gpu in machine.gpus
        if gpu not in offered and any(number < last for number in gpu.kfd_nodes)
    ]


def _offered(machine: Machine, catalog: Catalog) -> list[Gpu]:
    return [card.gpu for card in working_cards(Context(machine, catalog, Request())) if card.gpu]
