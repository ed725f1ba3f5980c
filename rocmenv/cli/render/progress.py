"""Shows which step is running: one line for each, and on a terminal also its time and how far it is."""

import sys
from typing import TYPE_CHECKING

from rocmenv.cli.render.output import console, say
from rocmenv.planning.plan import Plan, Step

if TYPE_CHECKING:
    from rich.progress import Progress

# A line that explains a pause stays on the screen, and also reaches a log that has no terminal.
WAITING = "Waiting for "


class StepProgress:
    def __init__(self, plan: Plan) -> None:
        self._steps = plan.steps
        self._display: Progress | None = None

    def __call__(self, step: Step | None) -> None:
        if self._display:
            self._display.stop()
            self._display = None
        if step is None:
            return
        say(f"[{self._steps.index(step) + 1}/{len(self._steps)}] {step.summary}")
        if sys.stderr.isatty():
            self._display = _start_display()

    def show_activity(self, text: str) -> None:
        if text.startswith(WAITING):
            say(text)
        # Another thread calls this, and the step may end meanwhile.
        elif display := self._display:
            display.update(display.task_ids[0], description=text)


def _start_display() -> "Progress":
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
    from rich.table import Column

    activity = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    display = Progress(
        SpinnerColumn("line"), TimeElapsedColumn(), activity, console=console(stderr=True), transient=True, expand=True
    )
    display.add_task("", total=None)
    display.start()
    return display
