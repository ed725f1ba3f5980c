"""Where a mirror's password and token go in a plan, and where the doctor finds them."""

import pytest

from rocmenv.fleet.survey import plan_as_diff
from rocmenv.passwords import PRIVATE
from rocmenv.planning.apt.secrets import exposures
from rocmenv.planning.steps import HideSecrets
from tests.machines import MachineFiles
from tests.planning.plans import install, refusal, written

LIST = "/etc/apt/sources.list"
SOURCE = "/etc/apt/sources.list.d/rocmenv-bookworm-backports-main.sources"
AUTH = "/etc/apt/auth.conf.d/rocmenv-bookworm-backports-main.conf"


def machine(tmp_path, address, private=(LIST,), privilege="root"):
    files = MachineFiles(tmp_path, "bookworm").card("gfx1100").probed(private_files=private, privilege=privilege)
    return files.write(LIST, f"deb {address} bookworm main\ndeb {address} bookworm-updates main\n")


@pytest.mark.parametrize(
    ("address", "private", "is_closed", "entry"),
    [
        ("https://a:hunter%402@m/debian", (LIST,), False, "machine https://m/debian login a password hunter@2"),
        ("http://a:hunter2@m:81/hunter/", (LIST,), True, "machine http://m:81/hunter login a password hunter2"),
        ("https://m/hunter/debian", (LIST,), True, None),
        ("https://a:hunter%202@m/debian", (LIST,), True, None),
        ("https://hunter2@m/debian", (), True, None),
        ("https://m/pub/debian", (), False, None),
        ("https://m/debian", (LIST,), False, None),
    ],
)
def test_a_secret_goes_only_into_private_files(tmp_path, address, private, is_closed, entry):
    plan = install(machine(tmp_path, address, private), environments=False)
    files = written(plan)
    assert files[SOURCE].startswith(PRIVATE) == is_closed
    assert (files[AUTH].splitlines()[-1] if AUTH in files else None) == entry
    assert [path for path, text in files.items() if "hunter" in text and not text.startswith(PRIVATE)] == []
    assert "hunter" not in plan_as_diff(plan, {})


def test_the_password_of_rocmenv_mirror_serves_every_vendor_behind_it(tmp_path):
    files = MachineFiles(tmp_path, "noble").card("gfx1100")
    texts = written(install(files, kind="system", host=False, mirror="https://a:hunter2@m.example/amd")).values()
    (text,) = (text for text in texts if "hunter2" in text)
    assert text.startswith(PRIVATE)
    assert text.endswith("machine https://m.example/amd/ login a password hunter2\n")


def test_a_user_who_may_not_read_the_sources_is_sent_to_sudo(tmp_path):
    files = machine(tmp_path, "https://m/debian", privilege="sudo").remove(LIST)
    assert refusal(files, environments=False).hint == "run the same command with sudo"


def test_an_exposed_address_is_hidden_by_the_next_change_that_has_root(tmp_path):
    address = "https://m/t0k/debian"
    vendors = "/etc/apt/sources.list.d/rocmenv-repo.radeon.com-rocm.sources"
    files = machine(tmp_path, address).write(SOURCE, f"URIs: {address}\n").write(vendors, "URIs: https://v/rocm\n")
    files.journal({"files": {SOURCE: ["host:kernel"], vendors: ["host:driver"]}})
    assert exposures(files.read()) == [(SOURCE, address)]
    last = install(files, environments=False).steps[-1]
    assert (type(last), last.addresses) == (HideSecrets, (address,))

    stores = {"machine": "/var/lib/rocmenv", "user": "/home/ada/store"}
    files.probed(private_files=(LIST,), privilege="sudo", stores=stores)
    assert {step.scope for step in install(files, kind="venv", host=False).steps} == {"user"}
    assert exposures(files.probed(private_files=()).read()) == []
