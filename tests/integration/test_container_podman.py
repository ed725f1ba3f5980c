"""An RX 580 in rootless Podman 4, under runc for the hybrid cgroups. The tests follow one host in order."""

import json
import signal
import subprocess
import urllib.request

import pytest

from tests.lab import images, journey
from tests.lab.images import DEBIAN_12_IMAGE, RX_580, inside, install
from tests.lab.layers import DEBIAN_13_PODMAN
from tests.lab.shell import USER
from tests.lab.simulated.cards import plug

HOME = f"/home/{USER}"


@pytest.fixture(scope="module")
def host(module_lab):
    return module_lab(DEBIAN_12_IMAGE, cgroups="hybrid")


@pytest.fixture(scope="module")
def bundle(host):
    host.run("rocmenv export gfx803 /var/tmp/rx580.bundle", user=USER)
    return host.path("/var/tmp/rx580.bundle").read_bytes()


def test_it_is_the_same_user_in_the_same_place(host):
    place = "/srv/a dir: with, marks"
    host.run(["install", "-d", "-o", USER, place])
    shown = inside(host, "id -un; id -u; echo $HOME; pwd; hostname; hello; touch made ~/made", cwd=place)
    assert shown.stdout.splitlines() == [USER, "1000", HOME, place, "bookworm", "Hello, world!"]
    assert shown.stderr == ""
    assert (
        host.run(["stat", "--format=%U:%G", f"{place}/made", f"{HOME}/made"]).stdout.split() == [f"{USER}:{USER}"] * 2
    )


def test_the_list_gives_the_images_real_size(host):
    image = images.environments(host)["gfx803"]["details"]["image"]
    size = int(host.run(["podman", "image", "inspect", "--format={{.Size}}", image], user=USER).stdout)
    assert f" {round(size / 1e6)} MB " in host.run("rocmenv list", user=USER).stdout


def test_streams_and_status_pass_through(host):
    done = inside(host, "cat; echo apart >&2; exit 7", input="a\nb\n", check=False)
    assert (done.stdout, done.stderr, done.returncode) == ("a\nb\n", "apart\n", 7)
    assert host.run("rocmenv run -- no-such-program", user=USER, check=False).returncode == 127


def test_the_hosts_search_paths_stay_out_and_other_variables_come_in(host):
    variables = {"PATH": "/host/bin:/usr/local/bin:/usr/bin", "LD_LIBRARY_PATH": "/host/lib", "MODEL": "a b=c"}
    lines = inside(host, "env", env=variables).stdout.splitlines()
    assert {"MODEL=a b=c", "PYTHONNOUSERSITE=1"} <= set(lines)
    assert not [line for line in lines if "/host/" in line]


def test_a_volume_can_be_read_only_and_shared_memory_is_ample(host):
    host.write("/srv/models/one", "weights\n", mode=0o666)
    script = "cat /models/one; echo 2>/dev/null >/models/one || echo locked; df --output=size -BG /dev/shm | tail -1"
    text, state, size = inside(host, script, "--volume", "/srv/models:/models:ro").stdout.split()
    assert (text, state) == ("weights", "locked")
    assert int(size.removesuffix("G")) >= 1


def test_a_server_is_reachable_and_a_signal_ends_it(host):
    port = images.free_port()
    server = f"""
        use IO::Socket::INET; $| = 1;
        $server = IO::Socket::INET->new(LocalAddr => "127.0.0.1:{port}", Listen => 1); print "up\\n";
        while ($client = $server->accept) {{ while (<$client>) {{ last if /^\\r$/ }}
            print $client "HTTP/1.0 200 OK\\r\\n\\r\\nhello"; close $client }}
    """
    command = ["sh", "-c", 'echo $$ >run.pid; exec rocmenv run -- perl -e "$0"', server]
    with host.start(command, user=USER, stdout=subprocess.PIPE, text=True) as running:
        assert running.stdout.readline() == "up\n"
        assert urllib.request.urlopen(f"http://127.0.0.1:{port}").read() == b"hello"
        host.run("kill -TERM $(cat run.pid)", user=USER)
        assert running.wait(60) == 128 + signal.SIGTERM
    assert host.run("podman ps --quiet", user=USER).stdout == ""


def test_the_shell_has_a_terminal_and_job_control(host):
    shell = host.terminal(["rocmenv", "shell"], user=USER, timeout=60)
    shell.expect(r"\$ ")
    shell.sendline(""". /etc/os-release; perl -le 'print "@ARGV"; sleep 100' $(tty) $VERSION_CODENAME""")
    shell.expect(r"/dev/pts/\d+ trixie")
    shell.sendintr()
    shell.expect(r"\$ ")
    shell.sendline("exit 3")
    shell.read()
    assert shell.wait() == 3


def test_a_second_install_has_nothing_to_do(host):
    assert journey.ask(host, "install", *RX_580, "--no-host", "--yes", user=USER)["changed"] is False


def test_its_own_lock_builds_nothing_and_the_twin_goes_alone(host):
    before = images.image_names(host)
    host.run("rocmenv lock", user=USER)
    assert host.run("rocmenv lock --output /dev/null", user=USER, check=False).returncode == 2
    locked = json.loads(host.read(f"{HOME}/rocmenv.lock"))
    assert locked["extra_packages"] == ["hello"]
    assert {"hello", "rocminfo", "libc6"} <= locked["packages"].keys()
    assert all(pin["sha256"] for pin in locked["packages"].values())
    assert "nothing had to be built" in install(host, "--locked", "rocmenv.lock", "--name", "twin").stderr
    host.run("rocmenv uninstall twin --yes", user=USER)
    assert images.image_names(host) == before


def test_a_bundle_works_with_no_network_under_crun_and_podman_5(lab, bundle):
    other = lab(DEBIAN_13_PODMAN, private_network=True)
    plug(other, "gfx1030", "gfx803")
    other.run(["usermod", "--append", "--groups", "render,video", USER])
    middle = len(bundle) // 2
    for damaged in (bundle[:middle], bundle[:middle] + bytes([bundle[middle] ^ 1]) + bundle[middle + 1 :]):
        other.path("/var/tmp/bundle").write_bytes(damaged)
        assert other.run("rocmenv import /var/tmp/bundle --yes", user=USER, check=False).returncode == 2
    assert images.image_names(other) == set()
    other.path("/var/tmp/bundle").write_bytes(bundle)
    other.run("rocmenv import /var/tmp/bundle --yes", user=USER)
    assert images.gpus_listed(other) == ["gfx803"]
    assert inside(other, "ls /dev/dri; id -un").stdout.split() == ["renderD129", USER]


def test_under_runc_the_card_is_out_of_reach_until_install_opens_it(host):
    plug(host, "gfx803")
    host.run(["usermod", "--append", "--groups", "render,video", USER])
    assert "no access to /dev/kfd" in inside(host, "true").stderr
    assert images.gpus_listed(host) == []
    # In a container rocmenv leaves kernel and firmware alone.
    host.write("/run/.containerenv", "")
    journey.with_password(host, ["rocmenv", "install"])
    assert images.gpus_listed(host) == ["gfx803"]
    assert host.infra.file("/dev/kfd").mode == 0o660
    assert "setfacl" in host.read("/etc/udev/rules.d/99-rocmenv-user-1000.rules")


@pytest.mark.exhaustive
def test_an_interrupted_build_leaves_the_old_image_and_is_pruned(host):
    before = images.environments(host), images.image_names(host)
    terminal = host.terminal("rocmenv install --package bc --no-host --yes", user=USER)
    terminal.expect("Build an image")
    images.wait_for(host, "podman ps | grep rocmenv-build", user=USER, seconds=300)
    terminal.sendintr()
    assert "interrupted" in terminal.read()
    assert inside(host, "hello").stdout == "Hello, world!\n"
    host.run("rocmenv prune --yes", user=USER)
    assert host.run("podman ps --all --quiet", user=USER).stdout == ""
    assert not host.infra.file(f"{HOME}/.local/share/rocmenv/cache/build").exists
    assert (images.environments(host), images.image_names(host)) == before


@pytest.mark.exhaustive
def test_the_oci_archive_and_the_containerfile_give_the_same_packages(host):
    host.run("rocmenv export gfx803 oci.tar --format oci && rocmenv export gfx803 dir --format directory", user=USER)
    (base,) = (name for name in images.image_names(host) if "/base:" in name)
    limits = "--runtime=runc --network=host --ulimit=nofile=1024:1024 --ulimit=nproc=1024:1024"
    host.run(f"podman build {limits} --build-arg BASE={base} --tag mine dir", user=USER)
    listing = "cat /usr/share/rocmenv/packages; echo $GPU_TARGETS"
    for image in ("mine", "oci-archive:oci.tar"):
        shown = host.run(f"podman run --rm {limits} {image} sh -c '{listing}'", user=USER)
        assert shown.stdout == inside(host, listing).stdout
    host.run("podman rmi mine trixie", user=USER)


def test_prune_takes_only_what_rocmenv_made_and_no_longer_uses(host):
    used = images.image_names(host)
    image = images.environments(host)["gfx803"]["details"]["image"]
    host.run(["podman", "tag", image, f"{image}0", "localhost/my-rocm:1"], user=USER)
    assert f"{image}0 (" in host.run("rocmenv prune --yes", user=USER).stdout
    assert images.image_names(host) == used | {"localhost/my-rocm:1"}
    assert journey.ask(host, "prune", user=USER)["changed"] is False


def test_a_deleted_image_is_noticed(host):
    image = images.environments(host)["gfx803"]["details"]["image"]
    host.run(["podman", "rmi", image], user=USER)
    plan = journey.ask(host, "install", *RX_580, "--no-host", "--dry-run", user=USER)
    assert [step["role"] for step in plan["steps"]] == ["build_image"]
    assert host.run("rocmenv run -- true", user=USER, check=False).returncode == 125
    host.run(["podman", "tag", "localhost/my-rocm:1", image], user=USER)


def test_uninstall_leaves_only_the_users_own_image(host):
    host.run("rocmenv uninstall gfx803 --yes", user=USER)
    assert images.image_names(host) == {"localhost/my-rocm:1"}
