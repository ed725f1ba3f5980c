"""Looks for the security updates of this computer and of its images, in the lists that apt already has."""

import functools
import subprocess
from collections.abc import Iterable

import msgspec

from rocmenv.errors import RocmenvError
from rocmenv.formats.record import Environment
from rocmenv.machine.model import Machine, SecurityOffers
from rocmenv.machine.security_lists import security_offers
from rocmenv.provision.images import ask_image

SECONDS = 30


def with_security_offers(machine: Machine, environments: Iterable[Environment]) -> Machine:
    """The machine with what the security suites offer for the host, and for these environments' images."""
    # An engine would look for a missing image in a registry.
    images = [each for each in environments if each.details.get("image") not in (None, *machine.probed.missing_images)]
    readers = {each.name: functools.partial(_read_in_image, each) for each in images if "tree" not in each.details}
    offers = security_offers(msgspec.to_builtins(images), readers=readers)
    probed = msgspec.structs.replace(machine.probed, security_offers=msgspec.convert(offers, dict[str, SecurityOffers]))
    return msgspec.structs.replace(machine, probed=probed)


def _read_in_image(environment: Environment, path: str) -> str:
    try:
        return ask_image(environment, ["cat", path], SECONDS)
    except (OSError, subprocess.SubprocessError, RocmenvError):
        return ""
