"""The one interface of the kinds of environment, so that nothing else branches on kind."""

from typing import Protocol

from rocmenv.catalog.releases import Release
from rocmenv.formats.record import Environment
from rocmenv.planning.plan import Contribution
from rocmenv.planning.request import Context


class Kind(Protocol):
    def offered(self, release: Release) -> bool:
        """Whether the release comes in this kind on any machine."""

    def obstacle(self, release: Release, context: Context) -> str | None:
        """Why this machine cannot hold the release in this kind, or None if it can."""

    def describe(self, draft: Environment, release: Release, context: Context) -> Environment:
        """The draft with its scope, prefix, packages and details filled in. The same inputs give the same record."""

    def install(self, environment: Environment, release: Release, context: Context) -> Contribution:
        """The steps that are still missing, apart from the record. A whole environment gets none."""

    def remove(self, environment: Environment, context: Context) -> Contribution:
        """The steps that take it away, apart from the record.

        The context lists the environments that will remain, a successor of the same name included: spare what they use.
        """
