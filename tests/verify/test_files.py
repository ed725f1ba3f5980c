"""`rocmenv verify --file`, and with it the rules for which code serves a card."""

import json
import os
import random
import zipfile

import msgspec
import pytest

from rocmenv.cli.app import main
from rocmenv.cli.commands import verify
from rocmenv.errors import InputError
from rocmenv.verify import files, offload_bundles
from tests.machines import MachineFiles
from tests.verify.binaries import bundle, code_object, compressed, elf, library, wheel

RDNA2 = library(compressed(bundle("gfx1030")))


@pytest.fixture
def judge(tmp_path, capsys):
    def judge(content, *gpus, name="libsome.so"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        wheel(path, content) if isinstance(content, dict) else path.write_bytes(content)
        status = main(["verify", "--file", str(path), "--json", *(f"--gpu={gpu}" for gpu in gpus)])
        answer = json.loads(capsys.readouterr().out)
        if "error" in answer:
            assert status == 2
            return answer["error"]["message"]
        assert status == (answer["status"] == "failed")
        return {rung["target"]: rung["status"] for rung in answer["rungs"]}

    return judge


@pytest.mark.parametrize(
    ("held", "card", "status"),
    [
        ("gfx1030", "gfx1030", "passed"),
        ("gfx1030", "gfx1031", "failed"),
        ("gfx10-3-generic", "gfx1031", "passed"),
        ("gfx10-3-generic", "gfx1010", "failed"),
        ("gfx9-generic", "gfx90c", "passed"),
        ("gfx9-generic", "gfx90a", "failed"),
        ("gfx90a:xnack-", "gfx90a", "passed"),
        ("gfx90a:xnack+", "gfx90a", "failed"),
        ("gfx90a:sramecc+", "gfx90a", "passed"),
        ("amdgcnspirv", "gfx1100", "not-provable"),
    ],
)
def test_code_serves_a_card_by_target_generic_and_mode(judge, held, card, status):
    assert judge(library(bundle(held)), card) == {card: status}


def test_hsa_xnack_turns_the_mode_around(judge, monkeypatch):
    monkeypatch.setenv("HSA_XNACK", "1")
    assert judge(library(bundle("gfx90a:xnack+", "gfx908:xnack-")), "gfx90a", "gfx908") == {
        "gfx90a": "passed",
        "gfx908": "failed",
    }


def test_code_in_only_some_bundles_proves_nothing(judge):
    content = library(bundle("gfx1030", "gfx942"), bundle("gfx942"))
    assert judge(content, "gfx1030", "gfx942") == {"gfx1030": "not-provable", "gfx942": "passed"}


def test_a_file_without_gpu_code_is_not_provable_and_one_for_cuda_fails(judge):
    assert judge(elf({".text": b"\xc3"}), "gfx1030") == {"gfx1030": "not-provable"}
    assert judge(elf({".nv_fatbin": b"x"}), "gfx1030") == {"gfx1030": "failed"}


def test_the_cards_are_this_machines_less_an_integrated_one(judge, tmp_path, monkeypatch):
    machine = MachineFiles(tmp_path / "root").card("gfx1030").card("gfx90c").read()
    monkeypatch.setattr(verify, "read_machine", lambda catalog: machine)
    assert judge(RDNA2) == {"gfx1030": "passed"}
    machine = msgspec.structs.replace(machine, gpus=())
    assert judge(RDNA2) == {None: "not-run"}


@pytest.mark.parametrize(
    ("kernel_files", "status"),
    [
        (["Kernels.so-000-gfx90a-xnack-.hsaco", "TensileLibrary.dat"], "passed"),
        (["gfx90a/Kernels.so-000-gfx90a.hsaco", "gfx90a/TensileLibrary_lazy_gfx90a.dat"], "passed"),
        (["Kernels.so-000-gfx90a-xnack+.hsaco", "TensileLibrary.dat"], "failed"),
        (["Kernels.so-000-gfx90a.hsaco", "TensileLibrary_lazy_gfx908.dat"], "failed"),
        (["Kernels.so-000-gfx908.hsaco", "TensileLibrary_lazy_gfx90a.dat"], "failed"),
        ([], "failed"),
    ],
)
def test_rocblas_also_needs_its_kernel_files_and_their_index(judge, tmp_path, kernel_files, status):
    content, members = library(bundle("gfx90a")), {}
    for name in kernel_files:
        path = tmp_path / "rocblas/5/library" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        members[f"torch/lib/rocblas/library/{name}"] = b""
    assert judge(content, "gfx90a", name="librocblas.so.5") == {"gfx90a": status}
    assert judge({"torch/lib/librocblas.so": content, **members}, "gfx90a", name="t.whl") == {"gfx90a": status}


def test_a_split_library_is_judged_by_the_packs_that_it_names(judge, tmp_path):
    reference = msgspec.msgpack.encode({"kpack_search_paths": ["../.kpack/rand_lib_@GFXARCH@.kpack"]})
    content = elf({".rocm_kpack_ref": reference})
    assert judge(content, "gfx1100", name="lib/librocrand.so") == {"gfx1100": "not-provable"}
    (tmp_path / ".kpack").mkdir()
    (tmp_path / ".kpack/rand_lib_gfx1100.kpack").touch()
    (tmp_path / ".kpack/blas_lib_gfx1201.kpack").touch()
    assert judge(content, "gfx1100", "gfx1201", name="lib/librocrand.so") == {"gfx1100": "passed", "gfx1201": "failed"}


def test_every_library_of_a_wheel_must_serve_the_card_but_an_optional_one(judge):
    members = {
        "a/__init__.py": b"",
        "a/plain.so": elf({}),
        "a/for-arm.so": b"\x7fELF\x01\x01" + bytes(80),
        "a/one.so": library(bundle("gfx1030", "gfx1100")),
        "a/two.so": RDNA2,
        "a/librccl.so": library(bundle("gfx942")),
        "a/tuned.hsaco": code_object("gfx942"),
    }
    assert judge(members, "gfx1030", "gfx1100", name="a.whl") == {"gfx1030": "passed", "gfx1100": "failed"}


def test_loose_code_objects_in_a_wheel_count_together(judge):
    members = {"a/x.hsaco": code_object("gfx942"), "a/.kpack/torch_gfx1201.kpack": b"KPAK"}
    verdicts = judge(members, "gfx942", "gfx1201", "gfx1030", name="a.whl")
    assert verdicts == {"gfx942": "passed", "gfx1201": "passed", "gfx1030": "failed"}
    assert judge({"a.py": b""}, "gfx942", name="a.whl") == {"gfx942": "not-provable"}


def test_the_limits_on_bundles_hold_for_a_wheel_as_a_whole(judge, monkeypatch):
    monkeypatch.setattr(offload_bundles, "MAX_BUNDLES", 2)
    assert "limit of 2 offload bundles" in judge({f"{n}.so": RDNA2 for n in range(3)}, "gfx1030", name="a.whl")


def test_odd_names_stay_harmless_text(judge):
    name = os.fsdecode(b"lib\xff\x1b[2J.so")
    assert judge(RDNA2, "gfx1030", name=name) == {"gfx1030": "passed"}
    assert "lib??[2J.so: it is empty" in judge(b"", "gfx1030", name=name)
    reference = msgspec.msgpack.encode({"kpack_search_paths": ["\0/.kpack/@GFXARCH@"]})
    assert judge(elf({".rocm_kpack_ref": reference}), "gfx1030") == {"gfx1030": "not-provable"}


def test_a_broken_member_is_named(judge):
    assert "'a/b.so': it is cut short" in judge({"a/b.so": RDNA2[:-9]}, "gfx1030", name="a.whl")


def test_a_wheel_that_expands_too_far_is_refused_unexpanded(judge, monkeypatch):
    monkeypatch.setattr(files, "SMALL_WHEEL_BYTES", 1 << 20)
    assert "limit of 1,048,576 bytes" in judge({"a.so": RDNA2 + bytes(2 << 20)}, "gfx1030", name="a.whl")


def test_a_compression_that_cannot_be_bounded_is_refused(tmp_path):
    with pytest.raises(InputError, match="not compressed as wheels are"):
        files.read_file(str(wheel(tmp_path / "a.whl", {"a.so": RDNA2}, zipfile.ZIP_BZIP2)), {})


def test_a_corrupted_wheel_is_read_or_refused(tmp_path):
    path, chance = tmp_path / "a.whl", random.Random(7)
    whole = wheel(path, {"a/one.so": RDNA2, "a/two.hsaco": code_object("gfx942")}).read_bytes()
    refusals = 0
    for _ in range(400):
        data = bytearray(whole)
        data[chance.randrange(len(data))] = chance.choice([0, 255, chance.randrange(256)])
        path.write_bytes(data)
        try:
            files.read_file(str(path), {})
        except InputError:
            refusals += 1
    assert 0 < refusals < 400


@pytest.mark.parametrize(("name", "reason"), [("absent", "No such file"), (".", "regular"), ("pipe", "regular")])
def test_what_is_no_file_is_refused_without_waiting(tmp_path, name, reason):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match=reason):
        files.read_file(str(tmp_path / name), {})
