import gzip
import io
import os
import random
import tarfile

import pytest

from rocmenv.errors import InputError, RefusedError
from rocmenv.formats.journal import Journal
from rocmenv.machine import archive, root
from rocmenv.machine.locate import sample_machines
from rocmenv.machine.model import ProbeResults
from rocmenv.machine.read import read_machine
from tests.machines import MachineFiles, shipped_catalog


@pytest.fixture
def files(tmp_path):
    return MachineFiles(tmp_path / "machine").card("gfx1100")


def read(location):
    return read_machine(shipped_catalog(), str(location))


def member(name, kind=tarfile.REGTYPE, target=""):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, target
    return info


def packed(*members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as tar:
        for each in members:
            tar.addfile(each)
    return data.getvalue()


def test_an_empty_directory_is_a_machine_of_which_nothing_is_known(tmp_path):
    machine = read(tmp_path)
    assert (machine.gpus, machine.system.base, machine.boot.running, machine.apt.packages) == ((), None, None, {})
    assert machine.probed == ProbeResults(stores={"machine": "/var/lib/rocmenv"})


@pytest.mark.parametrize("target", ["/usr/lib/mine", "../usr/lib/mine", "../../../../../../usr/lib/mine"])
def test_links_resolve_inside_the_root(files, target):
    files.write("usr/lib/mine", "ID=ubuntu\nVERSION_ID=22.04\n").link("etc/os-release", target)
    assert files.read().system.base == "jammy"


def test_links_never_reach_the_files_outside(files, tmp_path):
    (tmp_path / "outside").write_text("ID=ubuntu\nVERSION_ID=22.04\n")
    for target in (tmp_path / "outside", "../../outside", "os-release"):
        assert files.link("etc/os-release", target).read().system.base is None


def test_a_pipe_is_refused_without_being_opened(files):
    os.mkfifo(files.remove("etc/os-release").path / "etc/os-release")
    with pytest.raises(InputError, match="/etc/os-release is a pipe"):
        files.read()


def test_a_huge_file_is_refused(files):
    os.truncate(files.path / "etc/os-release", 1 << 40)
    with pytest.raises(InputError, match=f"limit of {root.MAX_FILE_MB} MB"):
        files.read()


def test_one_file_under_many_names_is_refused(files):
    files.write("big", "#" * (1 << 20))
    for number in range(20):
        files.link(f"etc/modprobe.d/{number}.conf", "/big")
    with pytest.raises(InputError, match=f"limit of {root.MAX_SMALL_FILES_MB} MB"):
        files.read()


def test_one_directory_under_many_names_is_refused(files):
    for number in range(300):
        files.link(f"var/lib/dkms/{number}", ".")
    with pytest.raises(InputError, match=f"limit of {root.MAX_LISTED} entries"):
        files.read()


@pytest.mark.parametrize("top", [".", "my-machine"])
def test_a_directory_packed_by_hand_reads_the_same(files, tmp_path, top):
    with tarfile.open(tmp_path / "packed.tar.gz", "w:gz") as tar:
        tar.add(files.path, top)
    assert read(tmp_path / "packed.tar.gz") == files.read()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (packed(member("../etc/os-release")), "leaves the root"),
        (packed(member("/etc/os-release")), "leaves the root"),
        (packed(member("etc/os-release", tarfile.SYMTYPE, "../../etc/os-release")), "leaves the root"),
        (packed(member("etc/os-release", tarfile.LNKTYPE, "../x")), "leaves the root"),
        (packed(member("etc/os-release", tarfile.FIFOTYPE)), "is a pipe"),
        (packed(member("a/" * 1000)), "longer than the limit"),
        (packed(member("etc/os-release"))[:-20], "cut short"),
        (packed(), "empty"),
        (b"words", "not a .tar.gz"),
        (gzip.compress(bytes(1 << 20)) * 2000, "expands to more than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused(tmp_path, content, reason):
    (tmp_path / "capture").write_bytes(content)
    with pytest.raises(InputError, match=reason):
        read(tmp_path / "capture")


def test_an_archive_of_too_many_entries_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_ENTRIES", 2)
    (tmp_path / "capture").write_bytes(packed(*map(member, "abc")))
    with pytest.raises(InputError, match="limit of 2 entries"):
        read(tmp_path / "capture")


def test_garbled_files_never_crash_the_reader(files):
    files.dkms("zfs").secure_boot().write(
        "boot/grub/grub.cfg", "submenu a {\nmenuentry b {\nlinux /vmlinuz-6.1\n}\n}\n"
    )
    files.write("etc/apt/sources.list.d/a.sources", "Types: deb\nURIs: http://a.example\nSuites: trixie\n")
    files.write("proc/cmdline", "amdgpu.x=1").write("etc/modprobe.d/a.conf", "options a b=1")
    originals = {path: path.read_bytes() for path in sorted(files.path.rglob("*")) if path.is_file()}
    chance = random.Random(1)
    for _ in range(40):
        for path in chance.sample(list(originals), 12):
            data = originals[path]
            cut = chance.randrange(len(data) + 1)
            junk = chance.choice([chance.randbytes(9), b"9" * 5000, b'"', b"\n\n", "²".encode(), b"-", b"[", b"\\"])
            path.write_bytes(data[:cut] + junk + data[cut + chance.choice([0, 5, 999]) :])
        assert len(files.read().gpus) <= 2


def test_an_unknown_name_lists_the_samples():
    with pytest.raises(InputError, match="does not exist") as refusal:
        read("rx580")
    assert "rx580-debian12" in refusal.value.hint


@pytest.mark.parametrize("name", sample_machines())
def test_a_sample_is_a_whole_machine(name):
    machine = read(name)
    assert sample_machines()[name].read_text().startswith("# A made-up machine")
    assert all((machine.gpus, machine.system.base, machine.apt.archive, machine.firmware))
    assert all(gpu.target and gpu.kfd_nodes for gpu in machine.gpus)
    assert machine.boot.running == machine.boot.next


def test_only_our_own_files_are_read_on_a_journals_word(files):
    paths = ["/etc/apt/rocmenv-a.pref", "/etc/apt/rocmenv-gone.pref", "/etc/group", "/etc/apt/rocmenv/../../group"]
    files.journal(Journal(files=dict.fromkeys(paths, ("host",)))).write(paths[0], "pin").write("etc/apt/rocmenv/x")
    assert files.read().own_files == {paths[0]: "pin"}


@pytest.mark.parametrize(
    "path", ["var/lib/rocmenv/journal.json", "var/lib/rocmenv/environments/a.json", "rocmenv-manifest.json"]
)
def test_state_that_is_newer_or_damaged_is_refused(files, path):
    with pytest.raises(RefusedError, match="has format 2"):
        files.write(path, '{"format": 2, "runs": "reshaped"}').read()
    with pytest.raises(InputError, match="is damaged"):
        files.write(path, '{"format": 1, "ru').read()
