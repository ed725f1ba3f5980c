"""What a program in a container sees of the host: which directories, and which variables."""

from __future__ import annotations

import os
import pwd

from rocmenv.environments.store import is_within
from rocmenv.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
TRUST_STORE = "/etc/ssl/certs/ca-certificates.crt"
# Where a working directory appears whose own path belongs to the image.
ELSEWHERE = "/run/host"
IMAGE_TREES = ("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64", "/var/lib/dpkg", "/opt/rocm", "/proc", "/sys", "/dev")
SOURCE_TREES = ("/usr/src", "/usr/local/src")

# These point at the host's programs, libraries, locales or services, none of which are in the image.
HOST_ONLY = {"PATH", "MANPATH", "CPATH", "CC", "CXX", "FC", "SHELL", "PWD", "OLDPWD", "TMPDIR", "LANGUAGE", "_"}
HOST_ONLY |= {"VIRTUAL_ENV", "LOCPATH", "TERMINFO", "GIT_SSL_CAINFO", "PIP_CERT", "XDG_RUNTIME_DIR", "BASH_ENV", "ENV"}
HOST_ONLY |= {"HIP_PATH", "HIP_CLANG_PATH", "ROCM_PATH", "ROCM_HOME", "HSA_PATH", "HIP_DEVICE_LIB_PATH", "PERL5LIB"}
HOST_ONLY_PREFIXES = ("LD_", "LC_", "CONDA_", "SSL_CERT_", "BASH_FUNC_", "PKG_CONFIG_", "DBUS_", "HSA_OVERRIDE_")
HOST_ONLY_SUFFIXES = ("PYTHONPATH", "PYTHONHOME", "LIBRARY_PATH", "INCLUDE_PATH", "PREFIX_PATH", "_CA_BUNDLE")

# By the path inside: the path on the host, and whether it is read-only.
Shares = dict[str, tuple[str, bool]]


def shares(prefix: str, site: Shares, volumes: Sequence[str], environ: Mapping[str, str]) -> tuple[Shares, str]:
    """Returns what to mount, and the working directory's path inside the container.

    The mounts are the caller's home, /tmp, the trusted certificates, the `site`'s, the directories around the working
    one, and `volumes`.
    """
    shared = {path: (path, False) for path in (_home(environ), "/tmp") if _can_share(path, prefix)}
    trusted = environ.get("SSL_CERT_FILE") or TRUST_STORE
    if os.path.isfile(trusted):
        shared[TRUST_STORE] = (os.path.abspath(trusted), True)
    shared |= site
    here = require_working_directory()
    inside = here
    if here != "/" and not _shows(shared, here):
        # A build reaches up from where it runs, as `cmake ..` does.
        parts = here.split("/")
        ancestors = ("/".join(parts[:depth]) for depth in range(2, len(parts) + 1))
        if top := next((path for path in ancestors if _can_share(path, prefix) and path not in site), None):
            shared[top] = (top, False)
        else:
            inside = ELSEWHERE + here
            shared[inside] = (here, False)
    shared.update(map(_parse_volume, volumes))
    return shared, inside


def temporary_directory(prefix: str, shared: Shares, environ: Mapping[str, str]) -> tuple[dict[str, str], Shares]:
    """Returns TMPDIR as the container is to have it, and what to mount for that. A scheduler gives each job its own."""
    given = environ.get("TMPDIR", "")
    if not os.path.isdir(given):
        return {}, {}
    path, real = os.path.abspath(given), os.path.realpath(given)
    if path == "/dev/shm" or (path == real and _shows(shared, path, writable=True)):
        return {"TMPDIR": path}, {}
    if path != real and _shows(shared, path):
        # The link is inside already, and may lead nowhere there.
        path = real
    if path in shared or not (_can_share(path, prefix) or is_within(path, "/dev/shm")):
        path = f"{ELSEWHERE}/tmp" if shared.get(path) != (real, False) else path
    return {"TMPDIR": path}, {path: (real, False)}


def mount_options(shared: Shares) -> list[str]:
    return [_mount(source, target, read_only) for target, (source, read_only) in shared.items()]


def shared_memory() -> str:
    """The option that gives a container its /dev/shm.

    That is the host's own, unless it is as small as an engine's default. --ipc=host would fail without a /dev/mqueue.
    """
    if os.path.isdir("/dev/shm") and (usage := os.statvfs("/dev/shm")).f_blocks * usage.f_frsize >= 1 << 30:
        return "--volume=/dev/shm:/dev/shm"
    return f"--shm-size={os.sysconf('SC_PHYS_PAGES') * os.sysconf('SC_PAGE_SIZE') // 2}b"


def variables(own: Mapping[str, str], environ: Mapping[str, str]) -> list[str]:
    """The engine's --env options.

    The caller's variables go by name alone, so that no secret among them shows in the list of processes.
    """
    fixed = fixed_variables(own, environ)
    passed = (name for name in environ if name not in fixed and not is_host_only(name))
    return [*(f"--env={name}" for name in passed), *(f"--env={name}={value}" for name, value in fixed.items())]


def fixed_variables(own: Mapping[str, str], environ: Mapping[str, str]) -> dict[str, str]:
    """The variables that rocmenv sets in every container, with the environment's `own` over them."""
    return {
        "HOME": _home(environ),
        "USER": user_name(environ),
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "SSL_CERT_FILE": TRUST_STORE,
        # ~/.local holds packages built for the host's Python and libraries.
        "PYTHONNOUSERSITE": "1",
        **with_system_path(own),
    }


def with_system_path(own: Mapping[str, str]) -> dict[str, str]:
    directories = f"{own.get('PATH', '')}:{SYSTEM_PATH}".split(":")
    return {**own, "PATH": ":".join(dict.fromkeys(filter(None, directories)))}


def user_name(environ: Mapping[str, str]) -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return environ.get("USER") or "user"


def is_host_only(name: str) -> bool:
    """Whether a variable of the caller's stays outside the container."""
    listed = name in HOST_ONLY or name.startswith(HOST_ONLY_PREFIXES) or name.endswith(HOST_ONLY_SUFFIXES)
    return listed or not name.isidentifier()


def _home(environ: Mapping[str, str]) -> str:
    return os.path.abspath(environ.get("HOME") or os.path.expanduser("~"))


def require_working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise InputError("no-working-directory", "the working directory no longer exists", "cd") from None


def _can_share(path: str, prefix: str) -> bool:
    """Whether a host directory can be mounted at its own path without hiding the image's system or its ROCm."""
    if any(is_within(path, tree) for tree in SOURCE_TREES):
        return os.path.isdir(path)
    clashes = any(is_within(path, tree) or is_within(tree, path) for tree in (*IMAGE_TREES, prefix, ELSEWHERE))
    return not clashes and os.path.isdir(path)


def _shows(shared: Shares, path: str, *, writable: bool = False) -> bool:
    """Whether the mounts show a directory of the host at its own path."""
    nearest = max((target for target in shared if is_within(path, target)), key=len, default=None)
    return nearest is not None and shared[nearest][0] == nearest and not (writable and shared[nearest][1])


def _parse_volume(text: str) -> tuple[str, tuple[str, bool]]:
    """Reads a value of --volume into an item of `Shares`."""
    parts = [text] if os.path.exists(text) else text.split(":")
    read_only = len(parts) > 1 and parts[-1] in ("ro", "rw") and parts.pop() == "ro"
    source = os.path.abspath(os.path.expanduser(parts[0]))
    target = os.path.normpath(parts[1]) if len(parts) == 2 else source
    hint = "write it as --volume DIRECTORY[:/PATH/INSIDE][:ro]"
    if len(parts) > 2 or not parts[0] or not os.path.isabs(target) or target == "/":
        raise InputError("bad-volume", f"cannot mount {text!r}: it needs an absolute path inside, other than /", hint)
    if not os.path.exists(source):
        raise InputError("bad-volume", f"cannot mount {source}: there is no such file or directory", hint)
    return target, (source, read_only)


def _mount(source: str, target: str, read_only: bool) -> str:
    """The engine's option for one mount: --volume, or --mount where a path holds a colon.

    --mount is a line of CSV, which old versions of Podman do not unquote.
    """
    if ":" not in source + target:
        return f"--volume={source}:{target}{':ro' if read_only else ''}"
    fields = ["type=bind", f"source={source}", f"target={target}", *(["readonly=true"] if read_only else [])]
    quoted = ('"{}"'.format(field.replace('"', '""')) if set(field) & set(',"\n') else field for field in fields)
    return f"--mount={','.join(quoted)}"
