import os

import pytest

from tests.standins.server import StandIn


@pytest.fixture
def amd(monkeypatch, tmp_path_factory):
    """The stand-in for AMD's servers, with rocmenv pointed at it and at no proxy."""
    settings = tmp_path_factory.mktemp("apt") / "apt.conf"
    settings.write_text('Dir::Etc "/nonexistent";\n')
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr("rocmenv.provision.keys.PAUSE_SECONDS", 0)
    with StandIn() as standin:
        for name, value in {**standin.variables(tmp_path_factory.mktemp("site")), "APT_CONFIG": str(settings)}.items():
            monkeypatch.setenv(name, value)
        yield standin
