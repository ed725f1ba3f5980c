import contextlib

import pytest

from tests.lab.host import Host


def _starter():
    with contextlib.ExitStack() as hosts:
        yield lambda layer, **options: hosts.enter_context(Host(layer, **options))


@pytest.fixture
def lab():
    """`lab(layer, **options)` starts a Host that lasts for the test."""
    yield from _starter()


@pytest.fixture(scope="module")
def module_lab():
    """The same, for a host that the tests of one file share."""
    yield from _starter()
