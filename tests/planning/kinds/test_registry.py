"""Every record has one kind, and only the kinds' own package knows their names."""

import ast
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import pytest

from rocmenv import planning
from rocmenv.catalog.base import KindName
from rocmenv.planning.kinds.bare import BareKind
from rocmenv.planning.kinds.registry import KINDS, kind_of

PLANNING = Path(planning.__file__).parent


def test_planning_names_no_kind_outside_the_kinds():
    paths = [path for path in PLANNING.rglob("*.py") if PLANNING / "kinds" not in path.parents]
    named = [
        f"{path.relative_to(PLANNING)}:{node.lineno}: {node.value}"
        for path in paths
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and node.value in get_args(KindName)
    ]
    assert paths
    assert named == []


@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize("name", get_args(KindName))
def test_a_record_is_of_the_bare_kind_only_on_the_host(name, bare):
    kind = kind_of(SimpleNamespace(kind=name, bare=bare))
    assert kind.name == name
    assert isinstance(kind, BareKind) if bare and name != "container" else kind is KINDS[name]
