"""Building the simulated card's two libraries, once for each state of their sources."""

import functools
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.lab.cache import cached

SOURCES = Path(__file__).parent
FLAGS = ("-Wall", "-Wextra", "-fPIC", "-fvisibility=hidden")
INTERPRETER_FLAGS = (
    *FLAGS,
    "-std=c++20",
    "-O2",
    # A card rounds twice unless its instruction is a fused one.
    "-ffp-contract=off",
    # These turn the loops over lanes into vector code.
    "-march=native",
    "-mprefer-vector-width=512",
    "-fvect-cost-model=dynamic",
    "-fno-math-errno",
    "-fno-trapping-math",
)


def driver(home):
    """The library that every process preloads, for a host that has the card's files in `home`."""
    flags = (*FLAGS, "-O2", "-D_GNU_SOURCE", f'-DHOME="{home}"')

    def build(directory):
        # The kernel's header asks for <drm/drm.h>, which Debian ships as libdrm/drm.h.
        (directory / "drm").symlink_to("/usr/include/libdrm")
        sources = sorted(SOURCES.glob("driver/*.c"))
        subprocess.run(
            ["gcc", *flags, f"-I{directory}", "-shared", "-o", directory / "driver.so", *sources], check=True
        )

    return cached("simulated-driver", (_texts("driver"), flags), build) / "driver.so"


def interpreter():
    """The library that the driver loads at a process's first kernel."""
    processor = re.search(r"^flags.*", Path("/proc/cpuinfo").read_text(), re.M)[0]
    recipe = (_texts("interpreter"), INTERPRETER_FLAGS, processor)
    return cached("simulated-interpreter", recipe, _build_interpreter) / "interpreter.so"


def _build_interpreter(directory):
    with ThreadPoolExecutor(2) as pool:
        objects = list(pool.map(functools.partial(_compile, directory), sorted(SOURCES.glob("interpreter/*.cpp"))))
    # It brings a C++ library of its own and keeps it hidden, since each lab system has another.
    linking = ["-shared", "-static-libstdc++", "-static-libgcc", "-Wl,--exclude-libs,ALL,-Bsymbolic,--no-undefined"]
    subprocess.run(["g++", *linking, "-o", directory / "interpreter.so", *objects], check=True)
    for path in objects:
        path.unlink()


def _compile(directory, source):
    output = directory / f"{source.stem}.o"
    subprocess.run(["g++", *INTERPRETER_FLAGS, "-c", "-o", output, source], check=True)
    return output


def _texts(folder):
    return [path.read_text() for path in (SOURCES / "launch.h", *sorted((SOURCES / folder).iterdir()))]
