"""What the modules ask of dpkg, with the real one on a database in a temporary directory."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path
from unittest import mock

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("dpkg"), reason="needs dpkg")


@pytest.fixture
def database(tmp_path, monkeypatch, module_util):
    """Returns a function that records libx for an architecture."""
    directory = tmp_path / "dpkg"
    (directory / "updates").mkdir(parents=True)
    (directory / "info").mkdir()
    (directory / "info/format").write_text("1\n")
    (directory / "arch").write_text("i386\n")
    wrapper = tmp_path / "bin/dpkg"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\nexec {shutil.which("dpkg")} --force-not-root --log=/dev/null "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}:/usr/sbin:/usr/bin:/sbin:/bin")
    monkeypatch.setenv("DPKG_ADMINDIR", str(directory))
    monkeypatch.setattr(module_util("apt_lock"), "LOCKS", (str(directory / "lock"),))

    def add(architecture, status="install ok installed", files=()):
        with (directory / "status").open("a") as file:
            file.write(f"Package: libx\nStatus: {status}\nArchitecture: {architecture}\nMulti-Arch: same\n")
            file.write("Version: 1\nMaintainer: nobody\nDescription: a library\n\n")
        (directory / f"info/libx:{architecture}.list").write_text("".join(f"{path}\n" for path in files))

    return add


@pytest.fixture
def native():
    return subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()


def test_a_library_is_purged_beside_its_32_bit_copy(module_util, database, native):
    database(native, "deinstall ok config-files")
    database("i386")

    module_util("package_removal").purge_configuration(mock.Mock(data={"packages": {}}), ["libx"])

    assert list(module_util("dpkg").read_packages()) == ["libx:i386"]


def test_a_removal_is_finished_beside_a_32_bit_copy(module_util, database, native):
    database(native, "deinstall reinstreq half-installed")
    database("i386")

    module_util("apt").finish_removals()

    assert [name for name, each in module_util("dpkg").read_packages().items() if each.present] == ["libx:i386"]


@pytest.fixture
def keep(module_util, monkeypatch, tmp_path):
    """`keep(name)` backs it up, with apt's cache in tmp_path and an archive that has dropped every version."""
    monkeypatch.setattr(module_util("apt"), "archive_directory", lambda: str(tmp_path))
    monkeypatch.setattr(module_util("apt"), "apt_get_with_timeout", lambda: ["false"])
    earlier = os.umask(0o022)
    yield lambda name: module_util("package_backup").keep_package(
        name, module_util("dpkg").read_packages()[name], str(tmp_path / "kept")
    )
    os.umask(earlier)


def test_each_architecture_keeps_its_own_copy(keep, database, native, tmp_path):
    database(native)
    database("i386")
    (tmp_path / "libx_1_i386.deb").write_text("cached")

    own, foreign = keep("libx"), keep("libx:i386")

    assert subprocess.check_output(["dpkg-deb", "--field", own, "Architecture"], text=True).strip() == native
    assert Path(foreign).read_text() == "cached"


@pytest.mark.parametrize(("diverter", "expected"), [(":", "aside"), ("other", "aside"), ("libx", "in place")])
def test_a_repacked_package_has_its_own_file_of_a_diverted_pair(keep, database, native, tmp_path, diverter, expected):
    path, aside = tmp_path / "file", tmp_path / "file.distrib"
    path.write_text("in place")
    aside.write_text("aside")
    database(native, files=["/.", *reversed(path.parents[:-1]), path])
    (tmp_path / "dpkg/diversions").write_text(f"{path}\n{aside}\n{diverter}\n")

    subprocess.run(["dpkg-deb", "--extract", keep("libx"), tmp_path / "unpacked"], check=True)

    assert Path(f"{tmp_path}/unpacked{path}").read_text() == expected


def test_a_restored_32_bit_library_stays_automatic(module_util, database, native, monkeypatch):
    database(native)
    database("i386")
    apt = module_util("apt")
    monkeypatch.setattr(apt, "automatic_packages", lambda: {"libx:i386"})
    for action in ("simulate", "commit", "mark"):
        monkeypatch.setattr(apt, action, mock.Mock())

    module_util("package_removal").remove_packages(
        mock.Mock(), (), [f"/kept/libx_1_{native}.deb", "/kept/libx_1_i386.deb"]
    )

    apt.mark.assert_called_once_with("auto", {"libx:i386"})


@pytest.fixture
def removed_with_conffile(database, native, tmp_path):
    conffile = tmp_path / "x.conf"
    conffile.write_text("")
    database(native, f"deinstall ok config-files\nConffiles:\n {conffile} {hashlib.md5().hexdigest()}", [conffile])
    return conffile


@pytest.mark.parametrize("edited", ["x.conf", "x.conf.dpkg-old", "other"])
def test_a_purge_spares_an_edit(module_util, removed_with_conffile, tmp_path, edited):
    (tmp_path / edited).write_text("mine")

    notes = module_util("package_removal").purge_configuration(mock.Mock(data={"packages": {}}), ["libx"])

    assert (tmp_path / edited).read_text() == "mine"
    assert removed_with_conffile.exists() == bool(notes) == ("libx" in module_util("dpkg").read_packages())
    assert bool(notes) == edited.startswith("x.conf")


def test_a_drivers_edited_configuration_is_kept_where_nothing_reads_it(module_util, removed_with_conffile, tmp_path):
    removed_with_conffile.write_text("mine")

    module_util("package_removal").purge_configuration(mock.Mock(data={"packages": {}}), ["libx"], disable_edits=True)

    assert {path.name: path.read_text() for path in tmp_path.glob("x.*")} == {"x.conf.rocmenv-saved": "mine"}


def test_an_edit_of_a_file_under_ucf_is_found(module_util, database, native, tmp_path, monkeypatch):
    database(native)
    monkeypatch.setattr(module_util("conffiles"), "UCF", str(tmp_path))
    (tmp_path / "registry").write_text(f"libx \t {tmp_path}/a\nlibx \t {tmp_path}/b\nother \t {tmp_path}/c\n")
    (tmp_path / "hashfile").write_text("".join(f"{hashlib.md5().hexdigest()}  {tmp_path}/{name}\n" for name in "abc"))
    for name, text in {"a": "", "b": "mine", "c": "mine"}.items():
        (tmp_path / name).write_text(text)

    assert module_util("conffiles").edited_conffiles("libx") == [f"{tmp_path}/b"]


def test_a_removal_is_refused_once_its_plan_is_out_of_date(playbook_module, module_util, database, native):
    database(native)
    step = {"owner": "host:firmware", "remove": ["libx"], "versions": {"libx": "0.9"}}
    step = module_util("defaults").DEFAULTS["remove_packages"] | step

    with (
        mock.patch.object(module_util("apt"), "wait_for_dpkg", return_value=module_util("dpkg").read_packages()),
        pytest.raises(module_util("step").StepError, match="libx was updated to 1"),
    ):
        playbook_module("remove_packages").apply(step, mock.Mock(data={"packages": {}}), False)


def test_a_driver_that_does_not_build_is_dropped_from_the_journal(playbook_module, module_util, database, tmp_path):
    database("i386")
    module, owner = playbook_module("build_driver"), "host:driver"
    run = {"store": str(tmp_path / "store"), "id": "1", "action": "install", "title": "install"}
    journal = module_util("journal").JournalFile(run, read_only=True)
    journal.data["packages"]["amdgpu-dkms"] = {"added": True, "automatic": False, "owners": [owner]}

    with (
        mock.patch.multiple(module_util("apt"), wait_for_dpkg=mock.Mock(), automatic_packages=set),
        mock.patch.object(module, "_status", return_value=""),
        pytest.raises(module.StepError, match="so the driver was taken back"),
    ):
        module.apply({"owner": owner, "module": "amdgpu", "kernels": ["6.1"], "take_back": True}, journal, False)

    assert journal.data["packages"] == {}
