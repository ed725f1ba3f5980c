"""A local archive of made-up packages, whose scripts can fail or stall on demand, and a profile for them."""

import json

from tests.lab.layers import DEBIAN_13

PROFILE = """
sources: {test: Made up for these tests}
defaults: {channel: distro, line: distro, checked: documented, prefix: /usr, targets: [gfx1030], sources: [test],
           standing: on-request, systems: {trixie: {}}}
releases:
  one: {rocm: 1.0.0, packages: {runtime: [tool-one], hip: [extra]}}
  two: {rocm: 2.0.0, packages: {runtime: [tool-two]}}
  rude: {rocm: 3.0.0, packages: {runtime: [rude]}}
"""
FIRMWARE = """
systems:
  trixie:
    firmware:
      stock: {package: blobs, version: "2", component: main}
"""
# Each waits while /run/stall-NAME is there, and fails while /run/fail-NAME is.
SCRIPT = "#!/bin/sh\n[ ! -e /run/stall-{0} ] || {{ echo $PPID >/run/stalled; sleep 600; }}\n[ ! -e /run/fail-{0} ]\n"
PACKAGES = {
    "shared": "",
    "private": "",
    "extra": "",
    "tool-one": "Depends: shared, private\n",
    "tool-two": "Depends: shared\n",
    "neighbour": "Depends: private\n",
    "rude": "Conflicts: neighbour\n",
}
ENV = {"ROCMENV_PROFILES": "/etc/site"}
INSTALL = "rocmenv install --gpu gfx1030 --no-host --usecase runtime --name env --yes --rocm"


def build(host, name, version, fields="", files=()):
    tree = f"/tmp/{name}-{version}"
    control = f"Package: {name}\nVersion: {version}\nArchitecture: all\nMaintainer: none\nDescription: test\n{fields}"
    host.write(f"{tree}/DEBIAN/control", control)
    host.write(f"{tree}/DEBIAN/conffiles", f"/etc/{name}.conf\n")
    for script in ("preinst", "postinst", "prerm"):
        host.write(f"{tree}/DEBIAN/{script}", SCRIPT.format(f"{name}-{script}"), mode=0o755)
    for path in (f"etc/{name}.conf", f"usr/share/{name}/data", *files):
        host.write(f"{tree}/{path}", f"{version}\n")
    host.run(f"mkdir -p /srv/repo; dpkg-deb --build {tree} /srv/repo/{name}_{version}_all.deb")


def publish(host):
    fields = "Filename: ./$f\nSize: $(stat -c%s $f)\nSHA256: $(sha256sum <$f | cut -c-64)"
    stanza = f'dpkg-deb --field $f; echo "{fields}"'
    host.run(f"for f in *.deb; do {stanza}; echo; done >Packages; apt-get update", cwd="/srv/repo")


def prepare(host):
    host.run("rm /etc/apt/sources.list.d/*")
    host.write("/etc/apt/sources.list", "deb [trusted=yes] file:/srv/repo ./\n")
    host.write("/etc/site/releases.yaml", PROFILE)
    for name, fields in PACKAGES.items():
        build(host, name, 1, fields)
    publish(host)


LAYER = DEBIAN_13.derive("made-up", setup=prepare, inputs=("tests/lab/made_up.py",))


def state(host):
    return host.packages(), host.run("apt-mark showmanual; find /etc -name '*rocmenv*'; dpkg --audit").stdout


def names(host):
    return [each["name"] for each in json.loads(host.run("rocmenv list --json").stdout)["environments"]]
