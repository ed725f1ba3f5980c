"""What is being verified: an environment, and the cards as its programs meet them."""

import os
from collections.abc import Iterable, Mapping, Sequence

import msgspec

from rocmenv.catalog.base import Usecase
from rocmenv.catalog.model import Catalog
from rocmenv.catalog.releases import Release
from rocmenv.environments.activate import OVERRIDE, Activation
from rocmenv.environments.gpus import VisibleCard, made_for, read_cards
from rocmenv.environments.store import Record
from rocmenv.formats.record import Environment
from rocmenv.machine.model import Machine
from rocmenv.planning.apt.packages import USECASES
from rocmenv.verify.coverage import Need, need_of, overridden
from rocmenv.verify.profile import load_profile
from rocmenv.versions import parse_version

# HIP hides cards too, by the first of these that is set.
HIP_FILTERS = ("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")


class Subject:
    def __init__(
        self, environment: Environment, machine: Machine, catalog: Catalog, environ: Mapping[str, str]
    ) -> None:
        self.environment = environment
        self.machine = machine
        self.catalog = catalog
        self.record: Record = msgspec.to_builtins(environment)
        self.release = _release_of(environment, machine, catalog)
        self.cards = read_cards()
        activation = Activation(self.record, environ, self.cards)
        self.variables = activation.environ() | environment.variables
        # Those that the runtime sees, and of them those that HIP offers to programs.
        self.given = activation.visible
        self.visible = _left_by_hip(self.given, environ)

    def includes(self, usecase: Usecase | None) -> bool:
        return usecase is not None and USECASES.index(usecase) <= USECASES.index(self.environment.usecase)

    def is_for(self, card: VisibleCard) -> bool:
        return bool(made_for(self.record, [card]))

    def card_targets(self) -> list[str]:
        """The targets to find code for: those that it was installed for, and those of the cards that it would meet."""
        # A ROCm from elsewhere is for any card, even one that the kernel's driver has not taken up yet.
        waiting = [gpu for gpu in self.machine.gpus if gpu.driver in (None, "amdgpu") and not self.cards]
        met = [card.target for card in self.visible] + [gpu.target for gpu in waiting if not self.environment.targets]
        return list(dict.fromkeys(filter(None, [*self.environment.targets, *met])))

    def need(self, target: str, reported: Sequence[str] = ()) -> Need:
        """Returns the code that the runtime will look for on a card of this target.

        `reported` is what the runtime itself says of the card, such as ["gfx90a", "xnack-"]. Without it the variables
        tell.
        """
        seen_as, *features = reported or (overridden(self.variables.get(OVERRIDE, "")) or target,)
        version = parse_version(self.environment.rocm) if self.environment.rocm[:1].isdigit() else None
        generic = version is None or version >= parse_version(load_profile().generic_since)
        modes = [xnack_mode(self.variables), *features] if not any("xnack" in each for each in features) else features
        return need_of(target, seen_as, modes, self.catalog, self.release, generic=generic)

    def closed_devices(self, card: VisibleCard) -> list[str]:
        return [path for path in ("/dev/kfd", card.render_node) if not os.access(path, os.R_OK | os.W_OK)]


def xnack_mode(variables: Mapping[str, str]) -> str:
    return "xnack+" if variables.get("HSA_XNACK") == "1" else "xnack-"


def _release_of(environment: Environment, machine: Machine, catalog: Catalog) -> Release | None:
    """The environment's release in the profiles.

    An external one is matched by version and prefix, since the distribution's packages behave the same whoever
    installed them.
    """
    releases: Iterable[Release] = catalog.releases.values()
    if not environment.external:
        return catalog.releases.get(environment.release)
    alike = (each for each in releases if f"{each.rocm}.".startswith(f"{environment.rocm}."))
    return next(
        (each for each in alike if each.prefix == environment.prefix and machine.system.base in each.systems), None
    )


def _left_by_hip(cards: list[VisibleCard], environ: Mapping[str, str]) -> list[VisibleCard]:
    value = next((environ[name] for name in HIP_FILTERS if environ.get(name)), None)
    if value is None:
        return cards
    entries = value.lower().replace(" ", "").split(",")
    return [card for position, card in enumerate(cards) if str(position) in entries or card.uuid in entries]
