"""Gives the user, a fleet host's users, or a Proxmox host's guests access to the GPU's devices."""

import msgspec

from rocmenv.errors import RefusedError
from rocmenv.planning.apt.ownership import write_step
from rocmenv.planning.host.engines import acl_rule
from rocmenv.planning.plan import Contribution, Note
from rocmenv.planning.request import Context
from rocmenv.planning.rules.cards import Card, device_nodes
from rocmenv.planning.rules.restrictions import derivative_of, why_read_only
from rocmenv.planning.rules.titles import ACCESS_OWNER
from rocmenv.planning.steps import ConfigFiles, DeviceAcl, DeviceGroups, InstallPackages, PackageSet

GROUPS = ("render", "video")
FIRST_RENDER_MINOR = 128
GROUP_RULE = "/etc/udev/rules.d/99-rocmenv-group.rules"


class People(msgspec.Struct, frozen=True, kw_only=True):
    """What a host's user database says of the users and the group that were asked about."""

    # The groups of each user that it knows.
    groups_of: dict[str, tuple[str, ...]] = {}
    gid: int | None = None
    # The devices whose access list lacks that group.
    closed_devices: tuple[str, ...] = ()
    # The devices whose access list names a group, by the id of each such group.
    admitted: dict[str, tuple[str, ...]] = {}
    # The members of the groups that own the devices.
    members: dict[str, tuple[str, ...]] = {}


def plan_access(cards: tuple[Card, ...], context: Context) -> Contribution:
    """Plans adding the user to the groups that own the GPU's devices."""
    account = context.machine.probed.account
    # WSL's device is open to every user.
    if account is None or not cards or context.machine.system.wsl:
        return Contribution()
    missing = tuple(group for group in GROUPS if group not in account.groups)
    if not missing:
        return Contribution(relogin=not set(GROUPS) <= set(account.session_groups))
    if reason := why_read_only(context):
        devices = context.machine.probed.devices.values()
        if devices and all(device.accessible for device in devices):
            return Contribution()
        message = f"{account.name} is not added to {' and '.join(missing)}: {reason}"
        return Contribution(notes=(Note("device-permissions", "warning", message),))
    return _join(account.name, missing)


def plan_users(users: tuple[str, ...], people: People) -> Contribution:
    """Plans adding these users to the device groups.

    An unknown one gets only a warning, since a list for a whole lab may name people with no account on this host.
    """
    parts = Contribution()
    for user in users:
        if user not in people.groups_of:
            parts += Contribution(notes=(Note("unknown-user", "warning", f"there is no user {user} on this host"),))
        elif missing := tuple(group for group in GROUPS if group not in people.groups_of[user]):
            parts += _join(user, missing)
    return parts


def plan_access_group(group: str | None, people: People, context: Context) -> Contribution:
    """Plans opening the GPU to a group, or with None closing it again.

    It takes an access list, because a directory service's group can be neither nested in `render` nor listed here.
    """
    machine = context.machine
    if group is None:
        withdraw = ConfigFiles(
            summary="Stop opening the GPU to a group, from the next boot on",
            reason="no group is named any more",
            owner=ACCESS_OWNER,
            files={GROUP_RULE: None},
        )
        return Contribution(steps=(withdraw,) if GROUP_RULE in machine.own_files else ())
    if people.gid is None:
        hint = "check rocmenv_access_group, and that `getent group` finds it there"
        raise RefusedError("unknown-group", f"there is no group {group} on this host", hint)
    # By number, since udev runs before the directory service answers.
    entries = f"g:{people.gid}:rw"
    reason = f"the members of {group} may use it"
    parts = Contribution()
    if tools := tuple(name for name in context.system.container_packages["acl"] if not machine.apt.installed(name)):
        install = InstallPackages(
            summary=f"Install {', '.join(tools)}",
            reason="for the devices' access lists",
            owner=ACCESS_OWNER,
            package_set=PackageSet(packages=tools),
        )
        parts += Contribution(steps=(install,))
    if devices := people.closed_devices:
        grant = DeviceAcl(
            summary=f"Open the GPU to the group {group} now", reason=reason, devices=devices, entries=entries
        )
        parts += Contribution(steps=(grant,))
    rule = acl_rule(entries)
    return parts + write_step(
        ACCESS_OWNER, {GROUP_RULE: rule}, machine, summary=f"Keep the GPU open to {group}", reason=reason
    )


def guest_notes(cards: tuple[Card, ...], context: Context) -> tuple[Note, ...]:
    """A note on how to give the GPU to an LXC guest, for `--host-only` on a system such as Proxmox."""
    derivative = derivative_of(context)
    if context.request.environments or not (derivative and derivative.hosts_lxc_guests):
        return ()
    minors = [minor for card in cards if card.gpu for minor in card.gpu.render_minors] or [FIRST_RENDER_MINOR]
    gid = context.machine.groups.get(GROUPS[0], "GID")
    lines = "".join(f"\n  dev{index}: {device},gid={gid}" for index, device in enumerate(device_nodes(minors)))
    message = (
        "to give an LXC guest the GPU, add these lines to /etc/pve/lxc/ID.conf, "
        f"with the gid that `getent group {GROUPS[0]}` prints in the guest:{lines}"
    )
    return (Note("lxc-guest", "info", message),)


def _join(user: str, groups: tuple[str, ...]) -> Contribution:
    summary = f"Add {user} to {' and '.join(groups)}"
    step = DeviceGroups(summary=summary, reason="these groups own the GPU's devices", user=user, join=groups)
    return Contribution(steps=(step,), relogin=True)
