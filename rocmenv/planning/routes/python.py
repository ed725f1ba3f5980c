"""Which Python a route's virtual environment can have: the system's, or one that rocmenv provides."""

from rocmenv.catalog.recipes import Interpreter
from rocmenv.formats.record import Environment
from rocmenv.planning.kinds.outdated import venv_fault
from rocmenv.planning.kinds.registry import kind_of
from rocmenv.planning.plan import Note
from rocmenv.planning.request import Context
from rocmenv.planning.routes.variants import Candidate, system_python
from rocmenv.versions import parse_version

# An image's own Python runs the installer that fetches another.
OLDEST_INSTALLER = parse_version("3.10")


def first_python(candidate: Candidate, record: Environment | None, context: Context) -> str | None:
    """The series that was asked for, that the environment has, or else the system's. None if the first two differ."""
    asked = context.request.python
    if record is None or "VIRTUAL_ENV" not in record.variables:
        return asked or system_python(candidate, context)
    held = record.interpreter.series if record.interpreter else record.python or system_python(candidate, context)
    return held if asked in (None, held) else None


def other_pythons(record: Environment | None, context: Context) -> tuple[str, ...]:
    """The series to try where the first does not suit the workloads. Changing it would lose what the user added."""
    if context.request.python:
        return ()
    if record and "VIRTUAL_ENV" in record.variables:
        is_rebuilt = venv_fault(record, context.machine) and not (record.python or record.interpreter)
        if not is_rebuilt:
            return ()
    return tuple(context.catalog.pythons)


def can_have_python(candidate: Candidate, context: Context) -> bool:
    own = system_python(candidate, context)
    if candidate.python == own:
        return True
    return candidate.python in context.catalog.pythons and (not own or parse_version(own) >= OLDEST_INSTALLER)


def interpreter_for(candidate: Candidate, context: Context) -> Interpreter | None:
    """The Python to download, or None if the system's will do."""
    return None if candidate.python == system_python(candidate, context) else context.catalog.pythons[candidate.python]


def python_notes(candidate: Candidate, context: Context) -> tuple[Note, ...]:
    interpreter = interpreter_for(candidate, context)
    if interpreter is None:
        return ()
    whose = "the host" if kind_of(candidate).workloads_on_host else "the image"
    message = f"{whose} lacks Python {interpreter.series}, so the environment gets its own, from {interpreter.url}"
    return (Note("python-provided", "info", message),)
