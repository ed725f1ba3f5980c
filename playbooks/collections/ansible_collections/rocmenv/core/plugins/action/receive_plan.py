"""Hands the play its plan. modules/receive_plan.py has the documentation."""

from __future__ import annotations

import json
from typing import Any

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        _, arguments = self.validate_argument_spec({"path": {"type": "path", "required": True}})
        with open(arguments["path"], encoding="utf-8") as file:
            return {"changed": False, **json.load(file)}
