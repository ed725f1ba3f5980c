"""The bare system that an image starts from: pulled where a registry answers, else bootstrapped from the archive.

A base is kept as `<repository>/base:<suite>-<source>-<digest>` for as long as an image is built on it.
"""

from __future__ import annotations

import glob
import http.client
import os
import re
import shlex
import shutil
import tempfile
import urllib.error
import urllib.request
from typing import Any

from .apt_settings import apt_settings, archive_address, passwords, trust_store
from .engine import Engine, error_line
from .filesystem import write_tree
from .keyring import archive_keyring
from .secrets import public_address
from .step import StepError, attempt, run

PROBE_SECONDS = 4
# The engines translate this name. The host itself redirects to a web site.
REGISTRY_HOSTS = {"docker.io": "registry-1.docker.io"}
# Files that can hold passwords, with their paths in the base while it is bootstrapped.
PRIVATE_FILES = {"apt.conf": "/etc/apt/apt.conf.d/00rocmenv", "auth.conf": "/etc/apt/auth.conf"}


def provide_base(engine: Engine, base: dict[str, Any], repository: str, scratch: str) -> tuple[str, list[str]]:
    """Finds, pulls or bootstraps a base, and returns its name and notes.

    A lock's `source` and `digest` say which base is wanted.
    """
    stem = f"{repository}/base:{base['suite']}-"
    kept = [name for name in engine.own_images() if name.startswith(stem)]
    if base["source"] == "registry":
        exact = f"{stem}registry-{base['digest'].partition(':')[2]}"
        if exact in kept or _pull(engine, base, stem):
            return exact, []
    elif base["source"] is None and (name := next(iter(kept), None) or _pull(engine, base, stem)):
        return name, []
    notes = []
    if base["source"] == "registry":
        notes.append("the locked base cannot be pulled, so its packages come from the archive")
    bootstrapped = next((name for name in kept if name.startswith(f"{stem}archive-")), None)
    return bootstrapped or _bootstrap(engine, base, stem, scratch), notes


def unreachable(base: dict[str, Any], reason: str) -> StepError:
    message = f"the archive of {base['suite']} cannot be used: {reason}"
    hint = "check the network and the proxy with: sudo apt-get update"
    return StepError("source-unreachable", message, hint, refused=True, unavailable=base["unavailable_as"])


def _pull(engine: Engine, base: dict[str, Any], stem: str) -> str | None:
    """Pulls the base and returns our name for it, or None if that fails.

    An image of that name that the user already has is used, and left as it is.
    """
    scheme, _, reference = base["image"].partition("://")
    if base["digest"]:
        reference = f"{reference.rpartition(':')[0]}@{base['digest']}"
    theirs = engine.succeeds("image", "inspect", "--format={{.Id}}", reference)
    host = reference.partition("/")[0]
    # Docker allows plain HTTP on loopback by itself. Anywhere else that is for the engine's own settings to allow.
    plain = engine.name == "podman" and scheme == "http" and re.fullmatch(r"(localhost|127[\d.]+)(:\d+)?", host)
    pull = ["pull", "--quiet", *(["--tls-verify=false"] if plain else []), reference]
    if not theirs and not (
        _registry_answers(f"{scheme}://{REGISTRY_HOSTS.get(host, host)}/v2/") and engine.succeeds(*pull)
    ):
        return None
    digests = re.findall(r"@sha256:(\w{64})", reference + engine.inspect(reference, "{{.RepoDigests}}"))
    if not digests:
        return None
    name = f"{stem}registry-{digests[0]}"
    engine.call("tag", reference, name)
    if not theirs:
        engine.succeeds("rmi", reference)
    return name


def _registry_answers(url: str) -> bool:
    """Whether a registry answers promptly. An engine would retry for minutes where packets are dropped."""
    try:
        with urllib.request.urlopen(url, timeout=PROBE_SECONDS):
            return True
    except urllib.error.HTTPError as error:
        return error.code == http.HTTPStatus.UNAUTHORIZED
    except (OSError, http.client.HTTPException):
        return False


def _bootstrap(engine: Engine, base: dict[str, Any], stem: str, scratch: str) -> str:
    """Makes a base from the archive with mmdebstrap, and returns its name."""
    tarball = os.path.join(scratch, "base.tar")
    # mmdebstrap works under subordinate ids, which read only what everyone may. Secrets are handed in by its hooks.
    with tempfile.TemporaryDirectory(prefix="rocmenv-", dir="/var/tmp") as public:
        os.chmod(public, 0o755)
        # As root it keeps mounts shared with the host's, so that unmounting its /sys would take the host's cgroups.
        unshare = [] if os.geteuid() else ["unshare", "--mount", "--propagation=private"]
        mmdebstrap = [
            *unshare,
            "env",
            "TMPDIR=/var/tmp",
            _mmdebstrap(public),
            "--mode=unshare",
            "--architectures=amd64",
        ]
        write_tree(public, {"authorities.crt": trust_store()})
        write_tree(scratch, {"apt.conf": apt_settings(f"{public}/authorities.crt"), "auth.conf": passwords()})
        archive = archive_address(base["archive"]) or _default_archive(mmdebstrap, base["suite"])

        def download(path: str, destination: str) -> None:
            options = [
                "-c",
                f"{scratch}/apt.conf",
                "-o",
                f"Dir::Etc::netrc={scratch}/auth.conf",
                "-o",
                "APT::Sandbox::User=root",
            ]
            done = attempt(
                ["/usr/lib/apt/apt-helper", *options, "download-file", f"{archive.rstrip('/')}/{path}", destination]
            )
            if done.returncode:
                raise unreachable(base, error_line(done.stdout))

        with open(f"{public}/keyring.gpg", "wb") as keyring:
            keyring.write(archive_keyring(base, scratch, download))
        source, kept = (f"{address} {base['suite']} main" for address in (archive, public_address(archive)))
        left_over = " ".join(f'"$1"{path}' for path in (*PRIVATE_FILES.values(), "/etc/resolv.conf", "/etc/hostname"))
        done = attempt([
            *mmdebstrap, "--variant=apt", f"--include={base['keyring_package']}", "--dpkgopt=force-unsafe-io",
            *(f"--setup-hook=upload {shlex.quote(f'{scratch}/{name}')} {path}" for name, path in PRIVATE_FILES.items()),
            f'--customize-hook=rm -f {left_over}; echo {shlex.quote(f"deb {kept}")} >"$1"/etc/apt/sources.list',
            base["suite"], tarball, f"deb [signed-by={public}/keyring.gpg] {source}",
        ])  # fmt: skip
    if done.returncode:
        raise _bootstrap_failure(engine, base, done.stdout)
    imported = attempt([*engine.command, "import", tarball, f"{stem}new"])
    if imported.returncode:
        raise engine.unusable(error_line(imported.stdout))
    name = f"{stem}archive-{engine.inspect(f'{stem}new', '{{.Id}}').removeprefix('sha256:')}"
    engine.call("tag", f"{stem}new", name)
    engine.call("rmi", f"{stem}new")
    os.unlink(tarball)
    return name


def _bootstrap_failure(engine: Engine, base: dict[str, Any], output: str) -> StepError:
    if re.search(r"apt-get update.* failed|Failed to fetch", output):
        return unreachable(base, error_line(output))
    if re.search(r"unshare|sub[ug]id|new[ug]idmap", error_line(output)):
        return engine.unusable(f"no registry answers, and a base cannot be bootstrapped: {error_line(output)}")
    return StepError("build-failed", f"{base['suite']} could not be bootstrapped: {error_line(output)}", refused=True)


def _mmdebstrap(directory: str) -> str:
    """The mmdebstrap command, unpacked into the directory if it is not installed.

    It is one Perl script, so a user who may not install it can run it from its package.
    """
    if shutil.which("mmdebstrap"):
        return "mmdebstrap"
    attempt(["apt-get", "download", "mmdebstrap"], cwd=directory)
    for package in glob.glob(f"{directory}/*.deb"):
        run(["dpkg-deb", "--extract", package, f"{directory}/tool"])
        return f"{directory}/tool/usr/bin/mmdebstrap"
    message = "no registry answers, and mmdebstrap, which makes a base from the archive, is not installed"
    raise StepError("bootstrap-missing", message, "sudo apt-get install mmdebstrap", refused=True)


def _default_archive(mmdebstrap: list[str], suite: str) -> str:
    """The archive that mmdebstrap takes by default, for a machine of another distribution.

    A hook prints the source that it chose, and then stops it.
    """
    hook = '--setup-hook=cat "$1"/etc/apt/sources.list; false'
    output = attempt([*mmdebstrap, "--skip=check/signed-by", hook, suite, os.devnull]).stdout
    found = re.search(r"^deb (?:\[.*?\] )?(\S+)", output, re.M)
    if not found:
        raise StepError("build-failed", f"mmdebstrap names no archive for {suite}: {error_line(output)}", refused=True)
    return found[1]
