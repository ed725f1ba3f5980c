"""Keeps secrets and bulk out of the "Invoked with" line that every module writes to the target's syslog.

A token in an address looks like any other path, so nothing is searched for: what could hold a secret is left out.
The module `collect` imports this before it checks Python's version, so it must load on Python 3.7.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from ansible.module_utils.basic import AnsibleModule

WITHHELD = "<withheld>"
LONGEST_TEXT = 300
LONGEST_ARGUMENT = 3000
# With an @ anywhere, what looks like the host may be a part of the login.
_ADDRESS_WITHOUT_LOGIN = re.compile(r"([\w+.-]+://[\w.-]+(?::\d+)?)(/[^\s@]*)?")


class RedactingModule(AnsibleModule):
    """An AnsibleModule that logs its arguments without the texts of files, and of an address only the host."""

    def log(self, msg: str, log_args: Mapping[str, object] | None = None) -> None:
        # Ansible gives log_args for that line alone. Each of them becomes a field in systemd's journal.
        if log_args is not None:
            log_args = {name: _shortened(str(_redacted(value))) for name, value in self.params.items()}
            msg = "Invoked with " + " ".join(f"{name}={value}" for name, value in log_args.items())
        super().log(msg, log_args)


def _redacted(value: object) -> object:
    if isinstance(value, Mapping):
        return {_redacted(key): WITHHELD if _is_file(key, item) else _redacted(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_redacted(item) for item in value]
    if not isinstance(value, str):
        return value
    if "\n" in value or len(value) > LONGEST_TEXT:
        return WITHHELD
    address = _ADDRESS_WITHOUT_LOGIN.fullmatch(value)
    if address:
        return f"{address[1]}/..." if address[2] else value
    return WITHHELD if "://" in value else value


def _is_file(key: object, value: object) -> bool:
    """Whether this is a file's text under its path. Such a text need not have a line break."""
    return str(key).startswith("/") and isinstance(value, str)


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_ARGUMENT else f"{text[:LONGEST_ARGUMENT]}..."
