"""Markers, and guards that every test gets."""

import importlib
import os
import shutil
from collections import Counter
from pathlib import Path

import hypothesis
import pytest

MARKERS = {
    "slow": "takes seconds or needs a package registry; left out by `tests/run --quick`",
    "lab": "needs root and a throwaway host; set on everything in tests/integration",
    "exhaustive": "takes many minutes; only in `tests/run --all`",
}
LAB = Path(__file__).parent / "integration"
SLOW_FILE_SECONDS = 10
PLUGINS = "ansible_collections.rocmenv.core.plugins"

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_configure(config):
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if LAB in item.path.parents:
            item.add_marker(pytest.mark.lab)


def pytest_runtest_setup(item):
    if item.get_closest_marker("lab"):
        if os.geteuid() != 0:
            _lacking("the lab needs root")
        if not shutil.which("mmdebstrap"):
            _lacking("the lab needs mmdebstrap, which tests/run installs")


def pytest_terminal_summary(terminalreporter):
    """Lists the slow files. CI's time is shared out by file, and pytest's own --durations goes by test."""
    seconds = Counter()
    for reports in terminalreporter.stats.values():
        for report in reports:
            if isinstance(report, pytest.TestReport):
                seconds[report.nodeid.partition("::")[0]] += report.duration
    for path, spent in seconds.most_common():
        if spent >= SLOW_FILE_SECONDS:
            terminalreporter.write_line(f"{spent:5.0f} s  {path}")


@pytest.fixture(autouse=True)
def _own_home(request, monkeypatch, tmp_path_factory):
    """Keeps a test away from the stores, settings and home directory of whoever runs it."""
    if request.node.get_closest_marker("lab"):
        return
    home = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(("ROCMENV_", "XDG_", "SUDO_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("ROCMENV_HOME", str(home / "stores"))


def _lacking(reason):
    """Skips the test, or fails it in CI, which may leave nothing out."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.fixture
def module_util():
    """Imports one of the collection's module_utils by name."""
    return lambda name: importlib.import_module(f"{PLUGINS}.module_utils.{name}")


@pytest.fixture
def playbook_module():
    """Imports one of the collection's modules by name."""
    return lambda name: importlib.import_module(f"{PLUGINS}.modules.{name}")
