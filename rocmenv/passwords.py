"""Keeps the password of a mirror or a proxy out of plans, messages and logs."""

import re

# The first line of a file that the playbooks write with mode 0600. rocmenv_secrets.py has it too.
PRIVATE = "# Only root may read this file, since it holds a mirror's password or token.\n"


def without_passwords(text: str) -> str:
    return re.sub(r"//[^/\s]*@", "//", text)
