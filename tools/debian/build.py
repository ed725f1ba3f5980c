"""Builds the Debian package: python -m tools.debian.build DIRECTORY

Debian 12 has no uv and too old an Ansible, so the package holds its libraries, in a virtual environment of its own.
"""

import email.utils
import gzip
import hashlib
import importlib.metadata
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from string import Template

import distro
import uv

import rocmenv
from rocmenv.cli.render.output import print_error, say
from rocmenv.environments.hook import shell_file
from rocmenv.errors import InputError, RocmenvError
from rocmenv.fleet.command import PACKAGE, PACKAGE_HOME, uv_settings
from rocmenv.installer.wheels import SYSTEM_PYTHON
from rocmenv.resources import add_collection_to_path
from tools import manpages

add_collection_to_path()

from ansible_collections.rocmenv.core.plugins.module_utils.filesystem import set_interpreter  # noqa: E402

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
DOC = f"usr/share/doc/{PACKAGE}"
# Ansible's own test tools, and records of an installer that must not change dpkg's files.
UNUSED = ("ansible_test", "*.dist-info/RECORD", "*.dist-info/direct_url.json", "*.dist-info/uv_*.json")
PROGRAMS = re.compile(r"rocmenv|uv|python[\d.]*|ansible(?!-test).*")


def build(directory: Path) -> Path:
    """Writes the package into `directory`, and returns its path."""
    os.umask(0o022)
    try:
        directory.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=".rocmenv-", dir=directory)
    except OSError as error:
        raise InputError(
            "unwritable", f"cannot write to {directory}: {error.strerror}", "bin/build-deb ~/packages"
        ) from None
    # The tree is built apart, because the directory may be a share that keeps no modes or links.
    with scratch as beside, tempfile.TemporaryDirectory(prefix="rocmenv-") as work:
        root = Path(work, "root")
        say("Fetching the libraries.")
        libraries = _make_venv(root / PACKAGE_HOME.lstrip("/"))
        fields = _fields(libraries)
        _add_files(root, fields)
        _add_control_files(root, fields)
        say("Packing.")
        name = f"{PACKAGE}_{fields['version']}_{fields['architecture']}.deb"
        _run("dpkg-deb", "--root-owner-group", "-Zxz", "-z1", "--build", root, Path(beside, name))
        return Path(beside, name).replace(directory / name)


def _make_venv(home: Path) -> Path:
    """Installs the checkout in a venv that works at PACKAGE_HOME. Returns the directory of its libraries."""
    python = os.path.realpath(SYSTEM_PYTHON)
    if not os.path.exists(python):
        raise RocmenvError("no-python", "the package is built for the system's Python", "sudo apt install python3")
    _run(python, "-I", "-m", "venv", "--without-pip", home)
    options = ["--quiet", "--no-config", "--no-cache", "--link-mode=copy", f"--python={home}/bin/python"]
    _run(uv.find_uv_bin(), "pip", "install", *options, CHECKOUT)
    (libraries,) = home.glob("lib/python3*/site-packages")
    unused = [path for pattern in UNUSED for path in libraries.glob(pattern)]
    unused += [path for path in home.glob("bin/*") if not PROGRAMS.fullmatch(path.name)]
    unused += [path for path in home.iterdir() if path.name not in ("bin", "lib")]
    _run("rm", "--recursive", "--", *unused, *libraries.rglob("__pycache__"))
    (home / "pyvenv.cfg").write_text("home = /usr/bin\ninclude-system-site-packages = false\n")
    for program in home.glob("bin/*"):
        if not program.is_symlink():
            # -I keeps PYTHONPATH from replacing a library.
            set_interpreter(str(program), f"{PACKAGE_HOME}/bin/python -I")
    return libraries


def _fields(libraries: Path) -> dict[str, str]:
    """The values for the placeholders in this directory's files."""
    built = int(os.environ.get("SOURCE_DATE_EPOCH") or time.time())
    name = os.environ.get("DEBFULLNAME") or "The rocmenv project"
    # The project has no mail address, and dpkg wants one.
    address = os.environ.get("DEBEMAIL") or "rocmenv@rocmenv.invalid"
    suite = re.sub(r"[^a-z0-9]", "", distro.codename().lower()) or "local"
    bundled = [each for each in importlib.metadata.distributions(path=[str(libraries)]) if each.name != PACKAGE]
    return {
        # apt takes a rebuild for an update, as it must for newer libraries or profiles.
        "version": f"{rocmenv.__version__}+{time.strftime('%Y%m%d%H%M%S', time.gmtime(built))}.{suite}",
        "suite": suite,
        "date": email.utils.formatdate(built).replace("-0000", "+0000"),
        "day": time.strftime("%Y-%m-%d", time.gmtime(built)),
        "maintainer": address if "<" in address else f"{name} <{address}>",
        "architecture": _run("dpkg", "--print-architecture").strip(),
        "python": libraries.parent.name,
        "libc": platform.libc_ver()[1],
        "home": PACKAGE_HOME,
        "libraries": "\n".join(sorted(f"  {each.name} {each.version}" for each in bundled)),
    }


def _add_files(root: Path, fields: dict[str, str]) -> None:
    completions = {
        "bash-completion/completions/rocmenv": shell_file("complete.bash"),
        "zsh/vendor-completions/_rocmenv": f'#compdef rocmenv\n{shell_file("complete.zsh")}_rocmenv_complete "$@"\n',
        "fish/vendor_completions.d/rocmenv.fish": shell_file("complete.fish"),
    }
    # Without the hook there is no function _rocmenv.
    files = {f"usr/share/{path}": code.replace("_rocmenv init", "rocmenv init") for path, code in completions.items()}
    files |= {f"usr/share/man/man1/{name}.gz": page for name, page in manpages.pages(fields["day"]).items()}
    files |= {
        f"{DOC}/copyright": _filled("copyright", fields),
        f"{DOC}/changelog.gz": _filled("changelog", fields),
        f"usr/share/lintian/overrides/{PACKAGE}": _filled("lintian-overrides", fields),
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(gzip.compress(text.encode(), mtime=0) if name.endswith(".gz") else text.encode())
    shutil.copy(CHECKOUT / "README.md", root / DOC)
    shutil.copytree(CHECKOUT / "docs", root / DOC / "docs")
    (root / "usr/bin").mkdir()
    (root / "usr/bin/rocmenv").symlink_to(os.path.relpath(f"{PACKAGE_HOME}/bin/rocmenv", "/usr/bin"))
    programs = root / PACKAGE_HOME.lstrip("/") / "bin"
    (programs / fields["python"]).unlink()
    (programs / fields["python"]).symlink_to(os.path.relpath(f"/usr/bin/{fields['python']}", f"{PACKAGE_HOME}/bin"))
    for path in root.rglob("*"):
        if not path.is_symlink():
            path.chmod(0o755 if path.is_dir() or path.parent == programs else 0o644)


def _add_control_files(root: Path, fields: dict[str, str]) -> None:
    files = sorted(path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
    size = sum(path.stat().st_size // 1024 + 1 for path in files)
    sums = [f"{hashlib.md5(path.read_bytes()).hexdigest()}  {path.relative_to(root)}\n" for path in files]
    control = root / "DEBIAN"
    control.mkdir()
    (control / "md5sums").write_text("".join(sums), encoding="utf-8")
    (control / "control").write_text(_filled("control", fields | {"size": str(size)}), encoding="utf-8")
    for script in ("postinst", "prerm", "postrm"):
        (control / script).write_text(_filled(script, fields), encoding="utf-8")
        (control / script).chmod(0o755)


def _filled(name: str, fields: dict[str, str]) -> str:
    return Template((HERE / name).read_text(encoding="utf-8")).safe_substitute(fields)


def _run(*command: str | Path) -> str:
    done = subprocess.run(command, env=uv_settings(), capture_output=True, text=True, check=False)
    if done.returncode:
        message = f"{Path(command[0]).name} failed: {' '.join(done.stderr.split())[-600:]}"
        raise RocmenvError("build-failed", message, "check the network and the free space, and run this again")
    return done.stdout


if __name__ == "__main__":
    try:
        print(build(Path(sys.argv[1])))
    except RocmenvError as failure:
        print_error(failure, as_json=False)
        sys.exit(failure.exit_status)
