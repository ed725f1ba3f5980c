"""Which releases have a library, and what to say of one that lacks it."""

import re
import shlex

from rocmenv.catalog.gpus import Target
from rocmenv.catalog.workloads import Workload
from rocmenv.errors import RefusedError
from rocmenv.planning.plan import Note
from rocmenv.planning.request import Context
from rocmenv.planning.routes.ranking import Route, best_of_each_source, rank_routes, release_label
from rocmenv.planning.routes.variants import Candidate, choose_variants
from rocmenv.planning.workloads.specs import WorkloadSpec

SHOWN = 4


def holds(candidate: Candidate, spec: WorkloadSpec, context: Context) -> bool:
    return choose_variants((spec,), candidate, {}, context) is not None


def library_refusal(spec: WorkloadSpec, lacker: str, targets: tuple[Target, ...], context: Context) -> RefusedError:
    """The error for a library that `lacker` does not have. It names the releases that have it for these cards."""
    cards = " and ".join(target.name for target in targets)
    message = f"{lacker} has no {spec.text} for {cards}"
    free = context.with_request(kind=None, release=None, channel=None, usecase=None, python=None, lock=None)
    routes = rank_routes(targets, tuple(context.catalog.releases.values()), free, (spec,))
    shown = best_of_each_source(routes)[:SHOWN]
    if not shown:
        hint = f"see every route with: rocmenv profiles {targets[0].name}"
        return RefusedError("library-unserved", f"{message}, and nor has any release that can be installed here", hint)
    words = ["rocmenv", "install", *(word for target in targets for word in ("--gpu", target.name))]
    words += ["--rocm", shown[0].release.name, "--with", spec.text]
    message += f". It is in {', '.join(release_label(route.release) for route in shown)}"
    return RefusedError("library-unserved", message, f"install one beside it: {shlex.join(words)}")


def library_notes(route: Route, context: Context) -> tuple[Note, ...]:
    """Warnings of what `--usecase full` will lack, and of extra packages that belong to another ROCm."""
    request, release = context.request, route.release
    notes = []
    if request.usecase == "full" and not route.bare:
        lacking = [each.name for each in _libraries(context) if not holds(route, WorkloadSpec(each), context)]
        cards = " and ".join(served.target for served in route.support)
        message = f"the full set of {release_label(release)} has no {', '.join(lacking)} for {cards}"
        if lacking:
            notes.append(
                Note("libraries-lacking", "warning", f"{message}; `rocmenv add NAME` says which release has one")
            )
    for name in request.extra_packages if release.channel == "amd" else ():
        for library in _libraries(context):
            # The distributions name a package after its library's file, and AMD does not.
            if re.fullmatch(rf"lib{re.escape(library.name)}(\d+|-dev)", name):
                message = (
                    f"{name} is the distribution's {library.name}, which brings the distribution's own HIP and is"
                    f" not built for {release_label(release)}; for this release's: rocmenv add {library.name}"
                )
                notes.append(Note("rocm-mixed", "warning", message))
    return tuple(notes)


def _libraries(context: Context) -> list[Workload]:
    return [each for each in context.catalog.workloads.values() if each.library]
