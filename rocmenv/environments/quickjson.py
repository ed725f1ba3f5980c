"""Reads JSON with CPython's C scanner alone. The `json` package imports `re`, which adds half to Python's start-up."""

from __future__ import annotations


def loads(data: bytes) -> object:
    """What `json.loads` returns or raises."""
    try:
        from _json import make_scanner

        text = data.decode().strip(" \t\r\n")
        value, end = make_scanner(_Settings)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:
        # Without its package the scanner cannot even word an error, so the package has the last word.
        pass
    import json

    return json.loads(data)


class _Settings:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int = int
    parse_float = parse_constant = float
