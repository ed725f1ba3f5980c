"""Sets ansible_facts.rocmenv. modules/facts.py has the documentation."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.controller import ControllerAction


class ActionModule(ControllerAction):
    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self.validate_argument_spec({})
        return self.ask_rocmenv("facts", task_vars)
