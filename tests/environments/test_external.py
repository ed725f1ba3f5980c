import msgspec
import pytest

from rocmenv.environments.external import external_records
from rocmenv.formats.record import Environment
from rocmenv.machine.root import DirectoryRoot
from tests.machines import MachineFiles


@pytest.fixture
def files(tmp_path):
    return MachineFiles(tmp_path, kernel=None, firmware=None)


def found(files, records=()):
    records = external_records(list(records), DirectoryRoot(str(files)))
    environments = [msgspec.convert(record, Environment) for record in records]
    assert all(each.external for each in environments)
    return {each.name: (each.prefix, each.rocm, each.channel, each.usecase) for each in environments}


def test_each_tree_is_listed_once_whatever_links_lead_to_it(files):
    files.write("opt/rocm-6.4.1/bin/hipcc").write("opt/rocm-6.4.1/.info/version", "6.4.1-83\n")
    files.write("opt/rocm-6.4.1/lib/librocblas.so").write("opt/rocm-5.7.0/bin/rocminfo")
    files.link("opt/rocm", "/etc/alternatives/rocm").link("etc/alternatives/rocm", "/opt/rocm-6.4.1")
    files.link("usr/bin/hipcc", "/etc/alternatives/hipcc").link("etc/alternatives/hipcc", "/opt/rocm-6.4.1/bin/hipcc")
    assert found(files) == {
        "external-5.7.0": ("/opt/rocm-5.7.0", "5.7.0", "amd", "runtime"),
        "external-6.4.1": ("/opt/rocm-6.4.1", "6.4.1", "amd", "math"),
    }


def test_the_core_sdk_and_its_aliases(files):
    files.write("opt/rocm/core-10.1/bin/hipcc").write("opt/rocm/core-10.1/.info/version", "10.1.0")
    files.link("opt/rocm/core-10", "core-10.1").link("opt/rocm/bin", "/opt/rocm/core-10.1/bin")
    assert found(files) == {"external-10.1.0": ("/opt/rocm/core-10.1", "10.1.0", "amd", "hip")}
    assert found(files, [{"name": "ours", "kind": "system", "prefix": "/opt/rocm/core-10.1"}]) == {}


def test_the_distributions_counts_even_if_a_container_has_the_same_prefix(files):
    files.write("usr/bin/hipcc")
    files.write("usr/include/hip/hip_version.h", "#define HIP_VERSION_MAJOR 5\n#define HIP_VERSION_MINOR 7\n")
    container = {"name": "ours", "kind": "container", "prefix": "/usr"}
    assert found(files, [container]) == {"external-usr": ("/usr", "5.7", "distro", "hip")}


def test_unpacked_tarballs_and_trees_on_another_disk(files):
    files.write("opt/rocm/bin/hipcc").write("data/rocm/bin/hipcc").link("opt/rocm-7.2.4", "/data/rocm")
    assert {name: each[:2] for name, each in found(files).items()} == {
        "external-7.2.4": ("/opt/rocm-7.2.4", "7.2.4"),
        "external-opt-rocm": ("/opt/rocm", "unknown"),
    }


def test_a_copy_gets_a_name_of_its_own(files):
    files.write("opt/rocm-6.4.1/bin/hipcc").write("opt/rocm-6.4.1.bak/bin/hipcc")
    assert list(found(files)) == ["external-6.4.1", "external-opt-rocm-6.4.1.bak"]


@pytest.mark.parametrize(
    "path", ["opt/rocm-6.4.1/lib/left-over", "opt/rocm-$(id)/bin/hipcc", "opt/rocm-docs/bin/hipcc"]
)
def test_what_is_no_rocm(files, path):
    assert found(files.write(path)) == {}
