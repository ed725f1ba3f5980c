"""What a release in the host's own directories can live beside, and what it needs of the host."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from rocmenv.catalog.releases import Release
from rocmenv.formats.record import Environment
from rocmenv.planning.plan import Note
from rocmenv.planning.request import Context
from rocmenv.versions import parse_version

DISTRIBUTION = "the distribution's ROCm"


def host_obstacle(release: Release, on_host: Sequence[Environment], context: Context) -> str | None:
    """Why the release's packages must not go on this host.

    `on_host` are the environments whose ROCm is in the host's own directories. apt would let every mixture through.
    """
    for environment in on_host:
        if _line_of(environment, context) != _line(release):
            return f"it would clash with {environment.name} in {environment.prefix}, {_why(release, environment)}"
    line = _line(release)
    others = {marker for each in context.catalog.releases.values() if _line(each) != line for marker in each.markers}
    if package := first_installed(others, context):
        return f"it would clash with the installed {package}, which belongs to another line of ROCm"
    if package := first_installed(release.conflicts, context):
        return f"it would clash with the installed {package}: AMD's packages without a version cannot share a host"
    if release.channel == "distro":
        return None
    for environment in (each for each in on_host if each.prefix == release.prefix):
        if not _same_version(environment, release):
            return f"it would replace {environment.name}, ROCm {environment.rocm}, in {environment.prefix}"
        if environment.external and not first_installed(release.markers, context):
            return f"it would overwrite {environment.prefix}, which no package put there"
    return None


def host_packages(release: Release, context: Context) -> tuple[str, ...]:
    """The C++ headers of the host's newest GCC, if the release needs them.

    clang takes the newest GCC, and fails on <cmath> if that one came without its headers.
    """
    system = context.machine.system
    if not release.cxx_headers or not system.gcc_versions:
        return ()
    newest = max(system.gcc_versions)
    package = release.cxx_headers.replace("{gcc}", str(newest))
    # An environment that brought them goes on listing them, so that repeating its install changes nothing.
    brought = any(package in environment.packages for environment in context.machine.environments)
    return (package,) if brought or newest not in system.cxx_header_versions else ()


def wsl_notes(release: Release, context: Context) -> tuple[Note, ...]:
    """What is left to do under WSL2, where Windows drives the card and no installer inside can do all the work."""
    if not context.machine.system.wsl:
        return ()
    if release.wsl_steps:
        return (Note("wsl-steps", "warning", f"left to do for WSL2: {'; '.join(release.wsl_steps)}"),)
    able = [each for each in context.catalog.releases.values() if each.wsl_steps and each.standing == "stable"]
    newest = max(able, key=lambda each: parse_version(each.rocm), default=None)
    advice = f"; `--rocm {newest.name}` can, on the cards that AMD lists for WSL2" if newest else ""
    message = f"under WSL2, ROCm {release.rocm} compiles programs but cannot reach the GPU{advice}"
    return (Note("wsl-runtime", "warning", message),)


def first_installed(patterns: Iterable[str], context: Context) -> str | None:
    """The first installed package that matches a pattern. One that is half there counts, since its files are."""
    packages = context.machine.apt.packages
    # Ranking routes asks this dozens of times, so a pattern meets only the names that start as it does.
    names, found = sorted(packages), []
    for pattern in patterns:
        stem = pattern.partition("*")[0].partition("?")[0].partition("[")[0]
        near = names[bisect_left(names, stem) : bisect_left(names, f"{stem}\x7f")]
        found += [name for name in near if fnmatchcase(name, pattern) and packages[name].status != "config-files"]
    return min(found, default=None)


def _line(release: Release) -> str:
    return DISTRIBUTION if release.channel == "distro" else release.line


def _line_of(environment: Environment, context: Context) -> str | None:
    """The line of ROCm that an environment belongs to.

    It is told by the prefix, since the profiles may lack the release of an external one.
    """
    if environment.channel == "distro":
        return DISTRIBUTION
    stem = environment.prefix.rstrip("0123456789.")
    releases = context.catalog.releases.values()
    return next((each.line for each in releases if each.prefix.rstrip("0123456789.") == stem), None)


def _why(release: Release, environment: Environment) -> str:
    if "distro" in (release.channel, environment.channel):
        return "as one program could load both AMD's ROCm and the distribution's"
    return "as both claim the same links and directories"


def _same_version(environment: Environment, release: Release) -> bool:
    """Whether the environment holds this release. A tree that names only its series may be any release of it."""
    return f"{release.rocm}.".startswith(f"{environment.rocm}.")
