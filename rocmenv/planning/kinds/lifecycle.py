"""The steps that add, replace or remove an environment, whatever its kind."""

import msgspec

from rocmenv.errors import RefusedError
from rocmenv.formats.record import Environment
from rocmenv.planning.kinds.activation import activation_steps, deactivation_steps
from rocmenv.planning.kinds.bare import release_for
from rocmenv.planning.kinds.rebuild import with_rebuild
from rocmenv.planning.kinds.registry import KINDS
from rocmenv.planning.plan import Contribution, Note
from rocmenv.planning.request import Context
from rocmenv.planning.rules.history import unfinished_predecessor
from rocmenv.planning.steps import EnvironmentRecord
from rocmenv.planning.workloads.changes import add_workloads, drop_workloads


def put_environment(environment: Environment, earlier: Environment | None, context: Context) -> Contribution:
    """The earlier one goes only when its successor is whole and listed."""
    steps = _install_rocm(environment, earlier, context) + add_workloads(environment, earlier, context)
    steps = with_rebuild(steps, environment, earlier, context) + activation_steps(environment, context)
    if environment == earlier:
        return steps + finish_replacing(environment, context)
    if earlier and _sheds_own_workloads(environment, earlier):
        steps += drop_workloads(earlier, environment, context)
    steps += record_step(environment)
    if earlier is None:
        return steps
    remaining = _with_environments(context, earlier, (environment,))
    if earlier.scope != environment.scope:
        message = f"{environment.name} becomes your own, so other users lose it; run this with sudo to keep it theirs"
        notes = (Note("scope-changes", "warning", message),) if environment.scope == "user" else ()
        return steps + drop_environment(earlier, remaining) + Contribution(notes=notes)
    return steps + drop_workloads(earlier, environment, context) + _remove_rocm(earlier, remaining)


def finish_replacing(environment: Environment, context: Context) -> Contribution:
    """Removes the predecessor that an interruption left, once its successor had been listed."""
    earlier = unfinished_predecessor(environment, context.machine)
    return drop_workloads(earlier, environment, context) + _remove_rocm(earlier, context) if earlier else Contribution()


def drop_environment(environment: Environment, context: Context) -> Contribution:
    """The record goes last, so that repeating an interrupted uninstall finds what is left to do."""
    remaining = _with_environments(context, environment, ())
    succeeded = any(each.name == environment.name for each in remaining.machine.environments)
    summary = f"Forget {'the earlier ' * succeeded}{environment.name}"
    return (
        deactivation_steps(environment, context)
        + drop_workloads(environment, None, context)
        + _remove_rocm(environment, remaining)
        + _record_step(environment, summary, "nothing of it is left", None)
    )


def record_step(environment: Environment) -> Contribution:
    return _record_step(environment, f"Record {environment.name}", "so that rocmenv can run it", environment)


def rocm_part(environment: Environment) -> Environment:
    """Equal for two records that differ only in their workloads."""
    return msgspec.structs.replace(environment, workloads=(), builds={}, variables={})


def unknown_release(environment: Environment) -> RefusedError:
    cards = " and ".join(environment.targets)
    message = f"the profiles no longer describe {environment.release} for {cards}, which {environment.name} holds"
    return RefusedError("unknown-release", message, "point ROCMENV_PROFILES at the profiles it was installed with")


def _install_rocm(environment: Environment, earlier: Environment | None, context: Context) -> Contribution:
    if _is_bare_on_host(environment):
        return Contribution()
    release = context.catalog.releases.get(environment.release)
    if release is None:
        raise unknown_release(environment)
    # On a host, other workloads are no reason to install ROCm again.
    if earlier and environment.kind != "container" and rocm_part(earlier) == rocm_part(environment):
        environment = earlier
    return KINDS[environment.kind].install(environment, release_for(environment, release), context)


def _remove_rocm(environment: Environment, context: Context) -> Contribution:
    return Contribution() if _is_bare_on_host(environment) else KINDS[environment.kind].remove(environment, context)


def _sheds_own_workloads(environment: Environment, earlier: Environment) -> bool:
    """Their packages go before the record: after it the user's journal is done, and a repeat would not miss them."""
    is_same = environment.scope == "user" and rocm_part(earlier) == rocm_part(environment)
    return is_same and environment.builds.keys() < earlier.builds.keys()


def _is_bare_on_host(environment: Environment) -> bool:
    return environment.bare and environment.kind != "container"


def _record_step(environment: Environment, summary: str, reason: str, record: Environment | None) -> Contribution:
    step = EnvironmentRecord(
        summary=summary, reason=reason, scope=environment.scope, name=environment.name, record=record
    )
    return Contribution(steps=(step,))


def _with_environments(context: Context, without: Environment, added: tuple[Environment, ...]) -> Context:
    environments = tuple(each for each in context.machine.environments if each != without) + added
    return msgspec.structs.replace(context, machine=msgspec.structs.replace(context.machine, environments=environments))
