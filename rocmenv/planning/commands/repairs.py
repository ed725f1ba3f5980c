"""The steps by which `doctor --fix` changes what others installed, and their undoing."""

from rocmenv.formats.journal import Run
from rocmenv.planning.plan import Contribution, Note
from rocmenv.planning.steps import PutBack

# What is removed for this owner had failed, and would only fail again.
FAILED_DRIVER = "host:failed-driver"


def undo_repairs(run: Run) -> tuple[Contribution, Contribution]:
    """What comes back before the packages, and what after: a bad source or a stale tree would stop their return."""
    gone = {name: change for name, change in run.packages.items() if change.after is None}
    failed = [name for name, change in gone.items() if change.owner == FAILED_DRIVER]
    must_fetch = any(not change.kept for name, change in gone.items() if name not in failed)
    steps = [
        PutBack(
            summary=f"Put back {path}",
            reason="set aside by rocmenv",
            path=path,
            kept=item.kept,
            refresh=must_fetch and path.startswith("/etc/apt/"),
        )
        for path, item in run.set_aside.items()
    ]
    stays = [f"{', '.join(failed)} will not come back, as the driver's build would fail again"] * bool(failed)
    stays += ["the installation that was finished stays finished"] * bool(run.finished)
    notes = tuple(Note("cannot-restore", "info", message) for message in stays)
    first, last = (tuple(step for step in steps if step.refresh is early) for early in (True, False))
    return Contribution(steps=first), Contribution(steps=last, notes=notes)
