"""How the controller fetches the libraries of the hosts' command."""

from rocmenv.catalog.load import load_catalog
from rocmenv.fleet import command
from rocmenv.installer import wheels


def test_uv_trusts_the_systems_authorities_unless_others_are_named(tmp_path, monkeypatch):
    (tmp_path / "system.crt").touch()
    monkeypatch.setattr(command, "TRUST_STORE", str(tmp_path / "system.crt"))
    monkeypatch.setattr(wheels, "PIP_SETTINGS", ())
    for name in ("SSL_CERT_FILE", "PIP_CERT", "PIP_CONFIG_FILE"):
        monkeypatch.delenv(name, raising=False)
    assert command.uv_settings()["SSL_CERT_FILE"] == str(tmp_path / "system.crt")

    monkeypatch.setenv("PIP_CERT", "/site.crt")
    assert command.uv_settings()["SSL_CERT_FILE"] == "/site.crt"


def test_what_the_controller_has_compiled_is_not_part_of_the_program():
    load_catalog()
    assert not [name for name in command._own_files() if "__pycache__" in name]


def test_uv_gets_the_index_of_the_file_that_pip_is_pointed_at(tmp_path, monkeypatch):
    (tmp_path / "pip.conf").write_text("[global]\nindex-url = https://index.example/simple\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    for name in ("PIP_INDEX_URL", "UV_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    assert command.uv_settings().get("UV_INDEX_URL") == "https://index.example/simple"
