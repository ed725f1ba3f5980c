"""The archive of a derivative that publishes its base under suite names of its own, as Parrot and Devuan do."""

from rocmenv.machine.model import AptSource
from rocmenv.machine.sources import is_suite_of
from rocmenv.planning.request import Context


def base_archive(context: Context) -> AptSource | None:
    """The machine's source for Debian or Ubuntu itself, which has their other releases too."""
    archive = context.machine.apt.archive
    return archive if archive and is_suite_of(archive.suite, context.system) else None


def own_suite(suite: str | None, context: Context) -> str | None:
    """A profile's suite as the machine's archive calls it: trixie-backports is echo-backports on Parrot."""
    archive = context.machine.apt.archive
    if suite and archive and not base_archive(context):
        return suite.replace(context.system.name, archive.suite)
    return suite
