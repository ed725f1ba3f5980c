"""Asks the vendor's servers, before anything is changed, whether they can supply a plan."""

import os
from concurrent.futures import Future, wait
from functools import partial

from rocmenv.catalog.base import KindName
from rocmenv.catalog.model import Catalog
from rocmenv.catalog.releases import Release
from rocmenv.machine.model import Machine
from rocmenv.planning.apt.vendor import server_of, source_urls
from rocmenv.planning.kinds.lifecycle import rocm_part
from rocmenv.planning.kinds.registry import IMAGE_KIND, KINDS
from rocmenv.planning.plan import Plan
from rocmenv.versions import parse_version

# How long a server may take, and how long before the others are asked too, so that their waits overlap.
SECONDS = 4.0
HEAD_START_SECONDS = 1.0
# Somebody who named a channel or release has no other route, and may be on a slow line.
PATIENT_SECONDS = 20.0

Source = tuple[Release, KindName]


def unreachable_sources(plan: Plan, machine: Machine, catalog: Catalog, seconds: float = SECONDS) -> dict[str, str]:
    """Entries for `Request.unavailable`, by server. If one fails, the servers of the next routes are reported too."""
    # A change of workloads needs nothing of ROCm's servers, unless it makes another image.
    there = [rocm_part(each) for each in machine.environments]
    new = [each for each in plan.environments if not each.bare and rocm_part(each) not in there] if plan.steps else []
    needed = _by_server([(catalog.releases[each.release], each.kind) for each in new], machine)
    if not needed:
        return {}
    questions = _ask(needed, machine, seconds)
    wait(questions.values(), min(HEAD_START_SECONDS, seconds))
    if all(question.done() and question.result() is None for question in questions.values()):
        return {}
    fallbacks = {server: each for server, each in _by_server(_stable(catalog), machine).items() if server not in needed}
    others = _ask(fallbacks, machine, seconds)
    failures = _failures(questions)
    return {**failures, **_failures(others)} if failures else {}


def _stable(catalog: Catalog) -> list[Source]:
    """The stable releases as sources, oldest first, so that the newest stands for its server."""
    releases = sorted(catalog.releases.values(), key=lambda each: parse_version(each.rocm))
    return [(release, IMAGE_KIND) for release in releases if release.standing == "stable"]


def _by_server(sources: list[Source], machine: Machine) -> dict[str, Source]:
    return {
        server_of(urls[0], os.environ.get("ROCMENV_MIRROR")): (release, kind)
        for release, kind in sources
        if (urls := source_urls(release, KINDS[kind].vendor_source(release, machine.system.base)))
    }


def _ask(sources: dict[str, Source], machine: Machine, seconds: float) -> dict[str, Future[str | None]]:
    # Importing requests takes a tenth of a second, which an install with nothing to fetch is spared.
    from rocmenv.provision.download import in_background
    from rocmenv.provision.indexes import source_fault

    return {
        server: in_background(partial(source_fault, release, kind, machine.system.base, seconds))
        for server, (release, kind) in sources.items()
    }


def _failures(questions: dict[str, Future[str | None]]) -> dict[str, str]:
    return {server: fault for server, question in questions.items() if (fault := question.result())}
