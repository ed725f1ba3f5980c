"""`python -m tools.pin WORKLOAD:BUILD [ARGUMENTS]` writes the file of pins that a build names.

uv resolves the build's requirements for each Python that it allows. Where they are in a source tree or on a vendor's
index, give uv a requirements file that stands for them. Other arguments go to `uv pip compile` too.
"""

import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import uv

from rocmenv.catalog.load import load_catalog
from rocmenv.catalog.workloads import PINS, workload_directories
from rocmenv.fleet.command import PLATFORM
from rocmenv.installer.wheels import project_of
from rocmenv.versions import parse_version

# The vendor's index settles these, and what only they need.
FROM_THE_VENDOR = ("torch", "torchvision", "torchaudio", "triton")


def main(wanted: str, arguments: list[str]) -> None:
    catalog = load_catalog()
    workload, _, name = wanted.partition(":")
    [variant] = (each for each in catalog.workloads[workload].variants if each.name == name)
    if not (variant.pins and variant.python):
        sys.exit(f"error: {wanted} needs `pins` and `python` in its profile")
    sets = variant.install.wheels
    general = [
        requirement
        for each in sets
        if not (each.index or each.extra_index or each.find_links)
        for requirement in each.requirements
    ]
    named = {project_of(requirement) for each in sets for requirement in each.requirements}
    pythons = sorted((each for each in catalog.pythons if variant.python.holds(parse_version(each))), key=parse_version)
    found: dict[str, list[str]] = defaultdict(list)
    for python in pythons:
        for pin in _resolve([] if any(map(_is_file, arguments)) else general, python, arguments):
            if project_of(pin) not in named:
                found[pin].append(python)
    lines = (
        pin if where == pythons else f"{pin} ; python_version in '{' '.join(where)}'"
        for pin, where in sorted(found.items())
    )
    heading = f"# Written by: python -m tools.pin {wanted}\n"
    (workload_directories(None)[0] / PINS / variant.pins).write_text(heading + "".join(f"{x}\n" for x in lines))


def _resolve(requirements: list[str], python: str, arguments: list[str]) -> list[str]:
    with tempfile.NamedTemporaryFile("w") as excluded:
        excluded.write("\n".join(FROM_THE_VENDOR))
        excluded.flush()
        command = [uv.find_uv_bin(), "pip", "compile", "--quiet", "--no-header", "--no-annotate", "-", *arguments]
        command += [f"--python-version={python}", f"--python-platform={PLATFORM}", "--only-binary=:all:"]
        command += [f"--excludes={excluded.name}"]
        return subprocess.check_output(command, input="\n".join(requirements), text=True).split()


def _is_file(argument: str) -> bool:
    return Path(argument).is_file()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
