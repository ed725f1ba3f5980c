import base64
import os
import subprocess
import sys
from functools import partial

import pytest

from rocmenv.errors import RocmenvError
from rocmenv.fleet import remote
from rocmenv.fleet.prefetch import WHOLE
from rocmenv.fleet.remote import collector_archive, read_remotely
from rocmenv.machine.inspection.read import read_inspected
from rocmenv.machine.locate import open_root
from rocmenv.machine.read import read_root
from rocmenv.machine.root import DirectoryRoot
from tests.fleet.hosts import MANIFEST, Visits
from tests.machines import MachineFiles


@pytest.fixture
def files(tmp_path):
    files = MachineFiles(tmp_path, "bookworm").card("gfx1100", mes=0x83).card("gfx1036", driver=None)
    files.dkms("zfs", built_for=["6.1.0-37-amd64"]).secure_boot().probed(**MANIFEST)
    files.write("etc/modprobe.d/odd [name]*.conf", b"# \xff\noptions amdgpu noretry=1\nblacklist amdgpu\n")
    files.write("srv/rocm/bin/hipcc").write("srv/rocm/.info/version", "6.4.1-83\n").link("opt/rocm-6.4.1", "/srv/rocm")
    return files.link("etc/apt/sources.list.d/loop.list", "loop.list")


@pytest.mark.parametrize("reader", [read_root, read_inspected])
def test_a_collected_host_equals_its_files_read_in_place(files, reader):
    machine, _, python = read_remotely(Visits(files), partial(reader, files.catalog))
    assert machine == reader(files.catalog, open_root(str(files)))
    assert machine.boot.module_options == {"amdgpu.noretry": "1"}
    assert [each.name for each in machine.environments] == ["external-6.4.1"]
    assert python == "{}.{}".format(*sys.version_info)


@pytest.mark.parametrize("system", ["bookworm", "trixie", "noble"])
def test_a_usual_host_takes_one_visit(tmp_path, system):
    files = MachineFiles(tmp_path, system).card("gfx1100").card("gfx1036").secure_boot()
    visits = Visits(files)
    read_remotely(visits, partial(read_root, files.catalog))
    assert visits.count == 1


def test_the_list_of_usual_files_affects_only_the_speed(files, monkeypatch):
    monkeypatch.setattr(remote, "USUAL", {"look": [], "list": [], "read": {}})
    visits = Visits(files)
    assert read_remotely(visits, partial(read_root, files.catalog))[0] == files.read()
    assert visits.count > 1


def test_homes_are_not_searched(files):
    files.write("home/ada/.bashrc", "export HSA_OVERRIDE_GFX_VERSION=9.0.0\n")
    assert read_inspected(files.catalog, open_root(str(files))).inspection.settings
    assert not read_remotely(Visits(files), partial(read_inspected, files.catalog))[0].inspection.settings


@pytest.mark.parametrize("answer", ["", "{{ 1 + 1 }}", base64.b64encode(b"not compressed").decode()])
def test_a_damaged_answer_is_an_error(answer):
    with pytest.raises(RocmenvError, match="answer is damaged"):
        read_remotely(lambda questions: answer, lambda root: None)


def test_the_collector_needs_only_the_standard_library(tmp_path):
    archive = tmp_path / "collector.zip"
    archive.write_bytes(base64.b64decode(collector_archive()))
    program = """
import sys
sys.path.insert(0, sys.argv[1])
from rocmenv.fleet.collector import collect
print(collect({"look": [], "list": [], "read": {}, "people": {"users": ["root", "no-such"], "group": "root"}}))
"""
    answer = subprocess.run([sys.executable, "-IS", "-c", program, archive], capture_output=True, text=True, check=True)
    _, people, _ = read_remotely(lambda questions: answer.stdout, lambda root: None)
    assert (list(people.groups_of), people.gid) == (["root"], 0)


def test_the_kernels_own_settings_can_be_read_under_the_largest_limit():
    assert (
        DirectoryRoot("/", live=True).read("/proc/sys/kernel/osrelease", WHOLE).decode().strip() == os.uname().release
    )
