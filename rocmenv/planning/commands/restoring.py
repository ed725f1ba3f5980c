"""Plans the restoring of every damaged file in the stores, for `rocmenv doctor --fix`."""

import contextlib

from msgspec.structs import replace

from rocmenv.errors import RocmenvError
from rocmenv.planning.commands.damage import may_mend, mending_step
from rocmenv.planning.kinds.lifecycle import put_environment
from rocmenv.planning.kinds.registry import kind_of
from rocmenv.planning.plan import Contribution
from rocmenv.planning.request import Context
from rocmenv.planning.steps import ConfigFiles, InstallPackages, owner_of

# A record is restored from the journal, and nothing is reached through a closed directory.
ORDER = ("directory", "journal", "record", "default")


def plan_restoring(context: Context) -> Contribution:
    machine = context.machine
    steps = []
    for damage in sorted(machine.damage, key=lambda each: (each.scope, ORDER.index(each.part))):
        if may_mend(damage, machine):
            holds_packages = (damage.scope, damage.part) == ("machine", "journal")
            steps.append(replace(mending_step(damage, machine), needs=_needs(context) if holds_packages else None))
    return Contribution(steps=tuple(steps))


def _needs(context: Context) -> dict[str, list[str]]:
    """Each owner's packages and files: what installing every recorded environment afresh would claim."""
    recorded = [each for each in context.machine.environments if not each.external]
    needs = {owner_of(each): [*each.packages, *each.extra_packages] for each in recorded if kind_of(each).uses_host_apt}
    apt = replace(context.machine.apt, packages={})
    empty = replace(context, machine=replace(context.machine, environments=(), apt=apt)).with_request(host=True)
    for environment in recorded if context.machine.system.base in context.catalog.systems else ():
        with contextlib.suppress(RocmenvError):
            for step in put_environment(environment, None, empty).steps:
                if isinstance(step, InstallPackages):
                    wanted = step.package_set
                    needs.setdefault(step.owner, []).extend([*wanted.names, *wanted.files, *wanted.keys])
                elif isinstance(step, ConfigFiles):
                    needs.setdefault(step.owner, []).extend(step.files)
    return needs
