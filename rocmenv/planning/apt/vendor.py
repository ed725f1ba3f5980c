"""A vendor's apt repositories: the files that add one, and whether its server is known to be out of order."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from rocmenv.catalog.releases import Key, Release, Repository, Wheels
from rocmenv.catalog.systems import SystemProfile
from rocmenv.machine.model import AptSource
from rocmenv.planning.apt.packages import mirrored, pin_file, source_file
from rocmenv.planning.apt.secrets import with_login_apart
from rocmenv.planning.request import Context
from rocmenv.planning.steps import PackageSet

# Above the distribution's 500, and below the 1000 at which apt would downgrade what is installed.
PREFERRED = 600


def release_packages(
    packages: tuple[str, ...], release: Release, system: SystemProfile, context: Context, *, on_host: bool
) -> PackageSet:
    """The packages, with the vendor's source, key and pins if `system` gets the release from a vendor.

    Without `on_host` they are for an image, which shares nothing with the host's apt.
    """
    if not release.systems[system.name].url:
        return PackageSet(packages=packages)
    assert release.key
    added = signed_source(release.systems[system.name], release.key, context, on_host=on_host)
    files = dict(added.files)
    if release.origin:
        files |= pin_file(release.origin, [(["*"], f"release o={release.origin}", PREFERRED)])
    if release.pinned:
        files |= pin_file(f"rocm-{release.name}", [(release.pinned, f"version {release.rocm}*", PREFERRED)])
    return PackageSet(packages=packages, files=files, keys=added.keys)


def signed_source(repository: Repository, key: Key, context: Context, *, on_host: bool = True) -> PackageSet:
    """The source file and the key for a vendor's repository.

    They are left out where the machine has the source already: apt stops at a second entry whose Signed-By differs.
    """
    assert repository.url
    assert repository.suite
    uri = mirrored(repository.url, context.request.mirror)
    twins = [
        source
        for source in (foreign_sources(context) if on_host else ())
        if location(source.uri) == location(uri) and source.suite == repository.suite
    ]
    if any(repository.component in twin.components for twin in twins):
        return PackageSet(packages=())
    # apt reads an armored key only from a file with this ending.
    key_path = f"/etc/apt/keyrings/rocmenv-{key.fingerprint[-16:].lower()}.asc"
    name = re.sub(r"[^a-z0-9.]+", "-", location(repository.url).lower())
    signed_by = twins[0].signed_by if twins else key_path
    files = source_file(name, uri=uri, suite=repository.suite, components=[repository.component], signed_by=signed_by)
    # Where i386 is enabled, as for Steam, apt would otherwise remark on its absence at every update.
    files = {path: f"{stanza}Architectures: amd64\n" for path, stanza in files.items()}
    return PackageSet(
        packages=(),
        # An image's build takes the password out when it ends.
        files=with_login_apart(files) if on_host else files,
        keys={} if twins else {key_path: key},
    )


def foreign_sources(context: Context) -> list[AptSource]:
    """The machine's sources but for rocmenv's own."""
    return [each for each in context.machine.apt.sources if not each.path.rpartition("/")[2].startswith("rocmenv-")]


def server_obstacle(urls: Iterable[str], context: Context) -> str | None:
    """Why one of these addresses is out of reach.

    One failure stands for its whole server, which spares many attempts.
    """
    servers = [location(server_of(url, context.request.mirror)) for url in urls]
    failures = context.request.unavailable.items()
    return next((reason for url, reason in failures if _is_under(location(url), servers)), None)


def source_urls(release: Release, source: Repository | Wheels | None) -> tuple[str, ...]:
    """The vendor's addresses that one source of a release draws on. The distribution's own releases have none."""
    if isinstance(source, Wheels):
        return (source.index,)
    return (source.url, release.key.urls[0]) if source and source.url and release.key else ()


def server_of(url: str, mirror: str | None) -> str:
    parts = urlsplit(url)
    return mirrored(f"{parts.scheme}://{parts.netloc}", mirror)


def location(uri: str) -> str:
    """An address as apt compares it: without scheme, credentials or a final slash."""
    return re.sub(r"^[\w+]+://([^/]*@)?", "", uri).rstrip("/")


def _is_under(path: str, servers: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(f"{server}/") for server in servers)
