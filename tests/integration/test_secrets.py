"""Real apt against an archive that wants a password and a token, which must become no more readable than they were."""

import json

import pytest

from tests.lab import images, outside
from tests.lab.amd import BUILD_TOOLS_13, CARD, apt_state, pointed_at
from tests.lab.layers import DEBIAN_12_PODMAN, DEBIAN_13
from tests.lab.shell import USER
from tests.standins.debs import Deb, repository
from tests.standins.protected import TRACES, Protected, passed_on_to
from tests.standins.server import StandIn, shared_key

PROFILE = """
systems:
  trixie:
    firmware:
      stock: {package: blobs, version: "20200101", component: main, lacks: ["*"]}
      backports: {package: blobs, version: "20300101", component: main, suite: trixie-backports, lacks: []}
"""
ENV = {"ROCMENV_PROFILES": "/etc/site"}
INSTALL = "rocmenv install --gpu gfx1030 --host-only --yes"
SOURCE = "/etc/apt/sources.list.d/rocmenv-trixie-backports-main.sources"
JOURNAL = "/var/lib/rocmenv/journal.json"


def shown(host):
    """The files in which the user can read a secret, and the logs that hold one."""
    patterns = [f"--regexp={trace}" for trace in TRACES]
    search = ["grep", "--recursive", "--files-with-matches", "--no-messages", *patterns]
    places = ("/etc", "/var/lib/rocmenv", "/var/log", "/var/tmp", "/tmp", f"/home/{USER}")
    found = host.run([*search, *places], user=USER, check=False).stdout
    return (found + host.run([*search, "/var/lib/rocmenv/logs"], check=False).stdout).split()


def tells_nothing(done):
    return not any(trace in done.stdout + done.stderr for trace in TRACES)


def findings(host, user="root"):
    done = host.run("rocmenv doctor --json", env=ENV, user=user, check=False)
    assert tells_nothing(done)
    return {each["id"]: each for each in json.loads(done.stdout)["findings"]}


@pytest.fixture
def archive():
    files = {}
    for suite, version in (("trixie", "20200101"), ("trixie-backports", "20300101")):
        made = repository([Deb("blobs", version)], suite=suite, origin="Debian", key=shared_key("ubuntu"))
        files |= {f"debian/{path}": data for path, data in made.items()}
    with Protected(files.get) as protected:
        protected.files = files
        yield protected


@pytest.fixture
def host(lab, archive):
    host = lab(DEBIAN_13, shortcuts=False)
    host.run("rm /etc/apt/sources.list.d/*")
    host.path("/etc/apt/trusted.gpg.d/stand-in.gpg").write_bytes(shared_key("ubuntu").binary)
    host.write("/etc/apt/sources.list", f"deb {archive.url}/debian trixie main\n", mode=0o600)
    host.write("/etc/site/site.yaml", PROFILE)
    host.write("/etc/sudoers.d/easy", f"{USER} ALL=NOPASSWD: ALL\n", mode=0o440)
    host.run("apt-get update")
    return host


def test_the_password_and_token_of_a_private_source_stay_with_root(host, archive):
    before = apt_state(host)
    refused = host.run(INSTALL, env=ENV, user=USER, check=False)
    assert (refused.returncode, "only root may read /etc/apt/sources.list" in refused.stderr) == (3, True)

    served = dict(archive.files)
    for path in [path for path in served if path.endswith(".deb")]:
        del archive.files[path]
    failed = host.run(f"{INSTALL} --json", env=ENV, check=False)
    assert ("404" in failed.stdout, tells_nothing(failed)) == (True, True)
    archive.files.update(served)

    assert tells_nothing(host.run(f"{INSTALL} --json", env=ENV))
    assert (host.packages()["blobs"], shown(host)) == ("20300101", [])
    assert host.run("apt-get update").stderr == ""
    host.run("apt-cache policy blobs; apt-get --simulate install blobs", user=USER)
    assert "secret-exposed" not in findings(host).keys() | findings(host, USER).keys()

    host.run("rocmenv rollback --yes", env=ENV, user=USER)
    assert (apt_state(host), shown(host)) == (before, [])
    assert tells_nothing(host.run("rocmenv history --json"))


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("user", "command"),
    [(USER, "rocmenv doctor --fix --only secret-exposed --yes"), ("root", "rocmenv rollback --yes")],
)
def test_what_the_first_release_left_is_named_and_mended(host, archive, user, command):
    host.run(INSTALL, env=ENV)
    text = f"# Written by rocmenv\nTypes: deb\nURIs: {archive.url}/debian\nSuites: trixie-backports\nComponents: main\n"
    journal = json.loads(host.read(JOURNAL))
    earlier = {**journal["runs"][0], "id": "0", "state": "undone", "packages": {}}
    journal["runs"].insert(0, earlier | {"files": {SOURCE: {"before": text, "owner": "host:firmware"}}})
    del journal["digests"]
    host.write(SOURCE, text)
    host.write("/var/lib/rocmenv/logs/0-install.log", f"Hit:1 {archive.url}/debian trixie InRelease\n", mode=0o600)
    host.run(f"rm /etc/apt/auth.conf.d/rocmenv-* /var/lib/rocmenv/journal.copy.json; touch -d yesterday {SOURCE}")
    host.write(JOURNAL, json.dumps(journal))
    assert [place["file"] for place in findings(host, user)["secret-exposed"]["places"]] == [SOURCE, JOURNAL]

    assert tells_nothing(host.run(command, env=ENV, user=user, check=False))

    assert (shown(host), "secret-exposed" in findings(host)) == ([], False)
    assert host.run("apt-get update").stderr == ""


@pytest.mark.exhaustive
def test_the_password_of_rocmenv_mirror_goes_to_auth_conf(lab):
    host = lab(BUILD_TOOLS_13)
    host.write("/etc/sudoers.d/easy", f"{USER} ALL=NOPASSWD: ALL\n", mode=0o440)
    before = apt_state(host)
    with StandIn() as amd, Protected(amd.file, token=None) as mirror:
        rocmenv = pointed_at(amd, host, USER, ROCMENV_MIRROR=mirror.url)
        for kind in ("system", "venv"):
            assert tells_nothing(rocmenv(f"install {CARD} --usecase runtime --kind {kind} --name {kind} --json"))
        assert not json.loads(rocmenv(f"install {CARD} --kind system --name system --json").stdout)["changed"]
        assert host.run("apt-get update").stderr == host.run("apt-cache policy", user=USER).stderr == ""
        assert shown(host) == []
        rocmenv("uninstall system --yes")
    assert (apt_state(host), shown(host)) == (before, [])


@pytest.mark.exhaustive
def test_no_image_tree_lock_or_export_holds_them(lab):
    host = lab(DEBIAN_12_PODMAN)
    env = images.small_release(host)
    with Protected(passed_on_to(outside.mirror("Debian"))) as archive:
        host.write("/etc/apt/sources.list", f"deb {archive.url}/debian bookworm main\n", mode=0o600)
        host.run("apt-get update")
        assert tells_nothing(images.install(host, *images.RX_580, "--name", "box", "--json", user="root", env=env))
    env["ROCMENV_MIRROR"] = archive.url.rpartition("/")[0]
    exports = "rocmenv lock box; rocmenv export box box.bundle; rocmenv export box recipe --format directory"
    host.run(exports, cwd="/var/tmp", env=env)
    host.run("chmod -R a+rX /var/tmp")

    assert shown(host) == []
    layers = host.run(["grep", "-rlsE", "|".join(TRACES), "/var/lib/containers"], check=False)
    assert layers.stdout == ""
