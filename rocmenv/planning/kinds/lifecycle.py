"""The steps that add, replace or remove an environment, whatever its kind."""

import msgspec

from rocmenv.formats.record import Environment
from rocmenv.planning.kinds.activation import activation_steps, deactivation_steps
from rocmenv.planning.kinds.locks import with_locked_packages, with_wheels_brought_to_lock
from rocmenv.planning.kinds.rebuild import with_rebuild
from rocmenv.planning.kinds.refresh import with_updates
from rocmenv.planning.kinds.registry import kind_of
from rocmenv.planning.kinds.workload_steps import add_workloads, drop_workloads
from rocmenv.planning.plan import Contribution, Note
from rocmenv.planning.request import Context
from rocmenv.planning.rules.history import unfinished_predecessor
from rocmenv.planning.steps import EnvironmentRecord


def put_environment(environment: Environment, earlier: Environment | None, context: Context) -> Contribution:
    """Plans the install or repair of an environment, in place of `earlier` if that is given.

    The earlier one is removed only once its successor is whole and recorded.
    """
    steps = _install_rocm(environment, earlier, context) + add_workloads(environment, earlier, context)
    steps = with_locked_packages(steps, environment, context)
    steps = with_wheels_brought_to_lock(steps, environment, earlier, context)
    steps = with_updates(steps, environment, earlier, context)
    steps = with_rebuild(steps, environment, earlier, context) + activation_steps(environment, context)
    if environment == earlier:
        return steps + finish_replacing(environment, context)
    if earlier and _sheds_own_workloads(environment, earlier):
        steps += drop_workloads(earlier, environment, context)
    steps += record_step(environment)
    if earlier is None:
        return steps
    return steps + drop_predecessor(earlier, environment, context)


def drop_predecessor(earlier: Environment, environment: Environment, context: Context) -> Contribution:
    """Plans the removal of what the earlier environment leaves, once its successor is recorded."""
    remaining = after_replacing(earlier, (environment,), context)
    if earlier.scope != environment.scope:
        message = f"{environment.name} becomes your own, so other users lose it; run this with sudo to keep it theirs"
        notes = (Note("scope-changes", "warning", message),) if environment.scope == "user" else ()
        return drop_environment(earlier, remaining) + Contribution(notes=notes)
    return drop_workloads(earlier, environment, context) + _remove_rocm(earlier, remaining)


def finish_replacing(environment: Environment, context: Context) -> Contribution:
    """Plans the removal of a predecessor that an interrupted run left after recording its successor."""
    earlier = unfinished_predecessor(environment, context.machine)
    return drop_workloads(earlier, environment, context) + _remove_rocm(earlier, context) if earlier else Contribution()


def drop_environment(environment: Environment, context: Context) -> Contribution:
    """Plans the removal of an environment.

    The record goes last, so that repeating an interrupted uninstall finds what is left to do.
    """
    remaining = after_replacing(environment, (), context)
    succeeded = any(each.name == environment.name for each in remaining.machine.environments)
    summary = f"Forget the earlier {environment.name}" if succeeded else f"Forget {environment.name}"
    return (
        deactivation_steps(environment, context)
        + drop_workloads(environment, None, context)
        + _remove_rocm(environment, remaining)
        + _record_step(environment, summary, "nothing of it is left", None)
    )


def after_replacing(gone: Environment | None, added: tuple[Environment, ...], context: Context) -> Context:
    """The context once one record has gone, and these have come."""
    return context.with_machine(environments=(*(each for each in context.machine.environments if each != gone), *added))


def record_step(environment: Environment) -> Contribution:
    return _record_step(environment, f"Record {environment.name}", "so that rocmenv can run it", environment)


def rocm_part(environment: Environment) -> Environment:
    """The record without its workloads, to compare two records by their ROCm alone."""
    details = {} if kind_of(environment).workloads_on_host else environment.details
    return msgspec.structs.replace(
        environment, workloads=(), builds={}, variables={}, python="", interpreter=None, project="", details=details
    )


def _install_rocm(environment: Environment, earlier: Environment | None, context: Context) -> Contribution:
    kind = kind_of(environment)
    # Where workloads have steps of their own, a change of them is no reason to install ROCm again.
    if earlier and kind.workloads_on_host and rocm_part(earlier) == rocm_part(environment):
        environment = earlier
    return kind.install(environment, context)


def _remove_rocm(environment: Environment, context: Context) -> Contribution:
    return kind_of(environment).remove(environment, context)


def _sheds_own_workloads(environment: Environment, earlier: Environment) -> bool:
    """Whether a user's environment changes only by losing workloads.

    Their packages must then be removed before the record is written. Writing it marks the run as done in the user's
    journal, so after an interruption a repeated command would not see that the packages are left.
    """
    is_same = environment.scope == "user" and rocm_part(earlier) == rocm_part(environment)
    return is_same and environment.builds.keys() < earlier.builds.keys()


def _record_step(environment: Environment, summary: str, reason: str, record: Environment | None) -> Contribution:
    step = EnvironmentRecord(
        summary=summary, reason=reason, scope=environment.scope, name=environment.name, record=record
    )
    return Contribution(steps=(step,))
