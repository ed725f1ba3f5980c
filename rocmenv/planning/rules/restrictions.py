"""Where the host layer is not rocmenv's to change."""

from rocmenv.catalog.systems import Derivative
from rocmenv.planning.request import Context


def is_served(context: Context) -> bool:
    """Whether rocmenv installs anything here. An unknown relative of Debian or Ubuntu gets containers and venvs."""
    system, known = context.machine.system, context.catalog.systems
    related = [each for each in known.values() if each.distribution == system.distribution]
    return system.base in known or (bool(related) and not any(system.codename in each.too_old for each in related))


def why_hands_off(context: Context) -> str | None:
    """Why kernel, firmware and module options must stay as they are."""
    system = context.machine.system
    if system.wsl:
        return "under WSL the driver is Windows's"
    if system.in_container:
        return "this is a container; run `rocmenv install --host-only` on its host"
    return why_read_only(context)


def why_read_only(context: Context) -> str | None:
    """Why nothing at all of the host layer may change."""
    if not context.request.host:
        return "you gave --no-host"
    if reason := why_no_apt(context):
        return reason
    if context.machine.probed.privilege == "none":
        return "you have no sudo; ask an administrator to run `rocmenv install --host-only`"
    return None


def why_no_apt(context: Context) -> str | None:
    """Why no package may be installed on this host, whoever asks."""
    derivative = derivative_of(context)
    if derivative and derivative.appliance:
        return f"{derivative.name} is an appliance whose apt is disabled, and only its own updates change it"
    return None if context.machine.probed.apt_runs else "apt is disabled on this system"


def why_no_offers(context: Context) -> str | None:
    """Why the profiles cannot tell which kernel, firmware or ROCm this system's apt would install."""
    system = context.machine.system
    return None if system.base in context.catalog.systems else f"rocmenv has no profile of {system.name}'s packages"


def derivative_of(context: Context) -> Derivative | None:
    return context.catalog.derivatives.get(context.machine.system.derivative or "")
