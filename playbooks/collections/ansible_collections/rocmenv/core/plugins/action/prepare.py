"""Fetches and builds what a host's plan needs. modules/prepare.py has the documentation."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.controller import ControllerAction


class ActionModule(ControllerAction):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        _, options = self.validate_argument_spec({"in_batches": {"type": "bool", "default": False}})
        return self.ask_rocmenv(
            "prepare",
            task_vars,
            kept=task_vars["rocmenv_surveyed"]["kept"],
            check_mode=bool(self._task.check_mode),
            rollout=_rollout(task_vars) if options["in_batches"] else None,
        )


def _rollout(variables: dict[str, Any]) -> dict[str, Any]:
    order = list(variables["ansible_play_hosts_all"])
    return {
        "host": variables["inventory_hostname"],
        "order": order,
        "sound": variables["ansible_play_hosts"],
        # One size of batch holds for the whole play, as in site.yml.
        "batch": variables["hostvars"][order[0]]["rocmenv_surveyed"]["batch"],
        "max_failures": variables["rocmenv_surveyed"]["max_failures"],
    }
