"""Prints the play's progress as JSON lines, which rocmenv turns into its own messages and log."""

from __future__ import annotations

import contextlib
import json
import os
from typing import Any

from ansible.plugins.callback import CallbackBase

DOCUMENTATION = """
name: events
type: stdout
short_description: One JSON object per event
description: Used by the rocmenv command to follow a play.
author: The rocmenv project
"""

# A module's arguments can hold a mirror's password, which must not reach the log.
UNLOGGED = ("invocation", "results", "diff", "ansible_facts")


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "rocmenv.core.events"

    _plays = 0

    def v2_playbook_on_play_start(self, play: Any) -> None:
        """After a fleet's survey, waits while the command shows the plans and asks. Anything but a yes ends the run."""
        self._plays += 1
        if self._plays == 2 and "ROCMENV_ANSWER_FD" in os.environ:
            # Ansible would pass over an error here, and go on unasked.
            with contextlib.suppress(OSError):
                _emit(event="surveyed")
            if os.read(int(os.environ["ROCMENV_ANSWER_FD"]), 1) != b"y":
                raise SystemExit(0)

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        _emit(event="task", host=host.get_name(), name=task.name, step=task.get_vars().get("rocmenv_step_index"))

    def v2_runner_on_ok(self, result: Any) -> None:
        _emit_result("ok", result)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        _emit_result("ok" if ignore_errors else "failed", result)

    def v2_runner_item_on_failed(self, result: Any) -> None:
        _emit_result("item-failed", result)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        _emit_result("failed", result)


def _emit_result(event: str, result: Any) -> None:
    # These have public names from ansible-core 2.19.
    host, task, fields = (
        getattr(result, name if hasattr(result, name) else f"_{name}") for name in ("host", "task", "result")
    )
    kept = {key: value for key, value in fields.items() if key not in UNLOGGED}
    _emit(event=event, host=host.get_name(), name=task.name, result=kept)


def _emit(**fields: object) -> None:
    print(json.dumps(fields, default=str), flush=True)
