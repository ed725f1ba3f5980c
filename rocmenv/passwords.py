"""Keeps the password of a mirror or a proxy out of plans, messages and logs."""

import re


def without_passwords(text: str) -> str:
    return re.sub(r"//[^/\s]*@", "//", text)
