import gzip
import lzma
import re

import msgspec
import pytest
from msgspec.structs import replace

from rocmenv.formats.journal import FileChange, Journal, Run
from rocmenv.formats.record import Environment
from rocmenv.machine.archive import pack_archive
from rocmenv.machine.capture import Recorder, capture
from rocmenv.machine.locate import open_root, sample_machines
from rocmenv.machine.model import Account
from rocmenv.machine.read import read_machine
from rocmenv.machine.sources import fetched_release
from rocmenv.passwords import PRIVATE
from tests.machines import BOOT_ID, MachineFiles, firmware_file, shipped_catalog

DISK = "5d1c3a52-7b0e-4c11-9a6f-2f3b8e7d9c40"
TOKEN = "Zk3fQ9x7Lm2Vb8Tn"
SECRETS = ["zelda", "linus", "hyrule", "triforce", "s3cr", "physics", "10.1.2.3", DISK, BOOT_ID, TOKEN, "998877665544"]


@pytest.fixture
def files(tmp_path):
    files = MachineFiles(tmp_path / "machine", "bookworm").kernel("backports", running=False).dkms("zfs").secure_boot()
    files.card("gfx1100", unique_id=998877665544, product="AMD Radeon RX 7900 XTX").card("gfx1036", driver=None)
    files.link("sys/bus/pci/devices/0000:06:00.0/driver", "/sys/bus/pci/drivers/vfio-pci")
    files.write("lib/firmware/updates/amdgpu/gc_11_0_0_mes_2.bin.xz", lzma.compress(firmware_file(0x83)))
    return files.remove("proc/sys/kernel/random")


@pytest.fixture
def report(tmp_path):
    def write(location, recorder=None):
        path = tmp_path / "report.tar.gz"
        nodes, _ = capture(shipped_catalog(), recorder or Recorder(open_root(str(location))))
        path.write_bytes(pack_archive(nodes))
        return path

    return write


def read(path):
    return read_machine(shipped_catalog(), str(path))


def owned_by(files, user, host):
    """Puts the two names, and other secrets, in every place where real machines have them."""
    home, release = f"/home/{user}", files.read().boot.running.release
    store = f"{home}/.local/share/rocmenv"
    files.write("etc/hostname", f"{host}\n").write("etc/hosts", f"127.0.1.1 {host}.triforce.example {host}\n")
    files.write("etc/passwd", f"{user}:x:1000:1000::{home}:/bin/sh\nlinus:x:1001:1001::/:/bin/sh\n")
    files.write("etc/group", f"render:x:104:{user},linus\n{user}:x:1000:\nphysics:x:2000:{user}\n")
    files.write("proc/version", f"Linux version {release} ({user}@{host}) #1 SMP Debian 6.1.176-1\n")
    files.write("proc/sys/kernel/random/boot_id", BOOT_ID)
    files.write("proc/cmdline", f"root=/dev/mapper/{host}--vg-root ip=10.1.2.3 iommu=pt amdgpu.cwsr_enable=0 -- s3cr\n")
    files.write("etc/modprobe.d/a.conf", f"# by {user}\noptions netconsole netconsole=@/,@10.1.2.3/\n")
    files.write("etc/default/grub", f"GRUB_DEFAULT=gnulinux-{release}-{DISK}\nGRUB_CMDLINE_LINUX=s3cr\n")
    entry = f"menuentry 'A' --id 'gnulinux-{release}-{DISK}' {{\nlinux /vmlinuz-{release} key=s3cr\n}}\n"
    files.write("boot/grub/grub.cfg", f"password {user} s3cr\n{entry}")
    files.write(
        f"etc/apt/sources.list.d/{user}.list",
        f"deb https://me:s3cr'e/t@vendor.example/{TOKEN}/deb?key=s3cr any main\n"
        f"deb http://10.1.2.3:3142/a any main\ndeb http://apt.triforce.example/ any main\ndeb file:{home}/debs ./\n",
    )
    files.link("home", "srv/people")
    account = Account(name=user, uid=1000, groups=(user, "render", "physics"), session_groups=(user,))
    files.probed(account=account, stores={"machine": "/var/lib/rocmenv", "user": store})
    run = Run(id="1", action="install", title="", time="", state="done", memberships={user: ("render",)})
    files.journal(Journal(reboot_after=BOOT_ID, runs=(run,)))
    environment = Environment(
        name="mine", scope="user", kind="venv", channel="amd", release="7", rocm="7", usecase="math", targets=(),
        build_targets=(), evidence="shipped", prefix=f"{store}/venvs/mine", packages=(),
    )  # fmt: skip
    (files.path / "srv/people").mkdir(parents=True)
    return files.write(f"{store}/environments/mine.json", msgspec.json.encode(environment))


def test_a_report_reads_as_the_machine_does(files, report):
    files.write("opt/rocm-6.4.1/bin/hipcc").write("opt/rocm-6.4.1/.info/version", "6.4.1-83\n")
    assert [(each.name, each.external) for each in files.read().environments] == [("external-6.4.1", True)]
    assert read(report(files)) == files.read()


@pytest.mark.parametrize("name", sample_machines())
def test_a_report_of_a_sample_and_of_that_report(report, name):
    assert read(report(report(name))) == read(name)


def test_nothing_personal_is_left(files, report):
    content = gzip.decompress(report(owned_by(files, "zelda", "hyrule")).read_bytes()).decode("latin-1")
    assert [secret for secret in SECRETS if secret in content] == []


@pytest.mark.parametrize(
    ("user", "host"), [("zelda", "hyrule"), ("debian", "amd64"), ("deb", "linux"), ("etc", "main")]
)
def test_redaction_keeps_what_planning_needs_whatever_the_names(files, report, user, host):
    before, after = owned_by(files, user, host).read(), read(report(files))
    assert (after.gpus, after.system, after.firmware) == (before.gpus, before.system, before.firmware)
    assert replace(after.apt, sources=()) == replace(before.apt, sources=())
    assert len(after.apt.sources) == len(before.apt.sources)
    assert (after.boot.running, after.boot.next) == (before.boot.running, before.boot.next)
    assert after.boot.default_is_fixed
    assert {"iommu=pt", "amdgpu.cwsr_enable=0"} < set(after.boot.command_line)
    assert after.probed.account == Account(name="user", uid=1000, groups=("render",))
    assert after.journals["machine"].runs[0].memberships == {"user": ("render",)}
    assert after.journals["machine"].reboot_after == after.boot.boot_id is not None
    assert [each.name for each in after.environments] == ["mine"]


def test_a_report_holds_whatever_was_read_through_its_root_and_no_more(files, report):
    files.write("etc/environment", "HSA_OVERRIDE_GFX_VERSION=10.3.0\n").write("etc/modprobe.d/notes.txt", "private")
    recorder = Recorder(open_root(str(files)))
    recorder.text("/etc/environment")
    captured = open_root(str(report(files, recorder)))
    assert captured.text("/etc/environment") == "HSA_OVERRIDE_GFX_VERSION=10.3.0\n"
    assert captured.exists("/etc/modprobe.d/notes.txt")
    assert captured.data("/etc/modprobe.d/notes.txt") is None
    assert captured.link("/sys/bus/pci/devices/0000:06:00.0/driver") == "../../drivers/vfio-pci"


def test_only_what_the_list_allows_is_left_of_sources_and_parameters(files, report):
    address = "https://packages.acme.com/k7/debian"
    files.write("etc/apt/sources.list", f"deb [x=k1] {address} bookworm main k2 # k3\ndeb-src https://a/k4 b c\n")
    stanza = "Types: deb\nURIs: https://m.acme.com/31337/repo.radeon.com/rocm/apt/6.4.1\nSuites: k5/\nX-Key: k6\n"
    files.write("etc/apt/sources.list.d/a.sources", f"{stanza}\nEnabled: no\n{stanza.replace('31337', 'k8')}")
    files.write("var/lib/apt/lists/packages.acme.com_k7_debian_dists_bookworm_InRelease", "Origin: Debian\n")
    own = "/etc/apt/sources.list.d/rocmenv-a.sources"
    auth = "/etc/apt/auth.conf.d/rocmenv-a.conf"
    files.write(own, f"Types: deb\nURIs: {address}\nSuites: bookworm-backports\nComponents: main\n")
    files.write(auth, f"{PRIVATE}machine packages.acme.com login k9 password k10\n").write("opt/k11/notes")
    changes = {own: FileChange(before=f"URIs: {address}\n", owner="")}
    run = Run(id="1", action="a", title="", time="", state="done", files=changes)
    files.journal(Journal(files={own: ("a",), auth: ("a",)}, runs=(run,)))
    files.write("proc/cmdline", 'pin=31337 k12 k13="a b" iommu=pt nomodeset ttm.pages_limit=5 -- iommu=k14\n')
    files.write("etc/modprobe.d/a.conf", "options k15 key=31337\ninstall a /k16\noptions amdgpu noretry=1 # k17\n")

    path = report(files)

    content = gzip.decompress(path.read_bytes()).decode("latin-1")
    assert re.findall(r"acme|31337|(?<![a-z0-9])k\d+\b", content) == []
    after = read(path)
    assert after.boot.command_line == ("iommu=pt", "nomodeset", "ttm.pages_limit=5", "redacted")
    assert after.boot.module_options == {"amdgpu.noretry": "1", "ttm.pages_limit": "5"}
    assert after.apt.archive.uri == after.apt.sources[-1].uri == "https://server1/path1/debian"
    assert after.apt.sources[1].uri == "https://server2/path2/repo.radeon.com/rocm/apt/6.4.1"
    assert fetched_release(open_root(str(path)), after.apt.archive) == {"Origin": "debian"}
