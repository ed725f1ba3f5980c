"""Reads the options that people know from AMD's amdgpu-install as rocmenv's own."""

from difflib import get_close_matches

from rocmenv.catalog.base import Usecase
from rocmenv.errors import InputError
from rocmenv.planning.apt.packages import USECASES
from rocmenv.planning.request import DriverChoice

# The smallest set that holds each of its compute use cases. Its `hip` is only the runtime; ours adds the compiler.
COMPUTE: dict[str, Usecase] = {
    "lrt": "runtime",
    "hiplibsdk": "math",
    **dict.fromkeys(("rocm", "rocmdev", "rocmdevtools", "opencl", "openclsdk", "openmpsdk", "mllib", "mlsdk"), "full"),
}
GRAPHICS_REASON = "it installs AMD's graphics stack, which hides the system's Mesa and libdrm; ROCm does not need it"
DECLINED = {
    **dict.fromkeys(("graphics", "multimedia", "multimediasdk", "workstation", "amf"), GRAPHICS_REASON),
    "asan": "rocmenv has no profile of AMD's address-sanitizer builds",
}
# These two say where ROCm runs. WSL2 is noticed without being told.
PLATFORMS = ("dkms", "wsl")


def translate(
    usecase: str | None, driver: DriverChoice, release: str | None, *, no_dkms: bool, rocmrelease: str | None
) -> tuple[Usecase | None, DriverChoice, str | None]:
    """The use case, driver and release that the options come to. `usecase` may be a list with commas."""
    words = [] if usecase is None else _words(usecase)
    sets = [each for each in USECASES if each in words or each in map(COMPUTE.get, words)]
    if "dkms" in words:
        if no_dkms or driver == "in-tree":
            other = "--no-dkms" if no_dkms else "--driver in-tree"
            raise InputError("conflicting-options", f"--usecase=dkms contradicts {other}", "leave one of them out")
        driver = "dkms"
    if no_dkms and driver == "dkms":
        raise InputError("conflicting-options", "--no-dkms contradicts --driver dkms", "leave one of them out")
    if release and rocmrelease and release != rocmrelease:
        raise InputError("conflicting-options", "--rocm and --rocmrelease name different releases", "give one of them")
    # --no-dkms installs no driver, and must not remove the one that is there.
    return sets[-1] if sets else None, "keep" if no_dkms and driver == "auto" else driver, release or rocmrelease


def _words(text: str) -> list[str]:
    words = [word.strip().lower() for word in text.split(",") if word.strip()]
    known = [*USECASES, *COMPUTE, *PLATFORMS]
    for word in words or [""]:
        if word in DECLINED:
            rest = ",".join(each for each in words if each in known)
            hint = f"leave it out: --usecase={rest}" if rest else "for compute, leave --usecase out"
            raise InputError("usecase-declined", f"the use case {word} is declined: {DECLINED[word]}", hint)
        if word not in known:
            close = get_close_matches(word, known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(USECASES)}"
            raise InputError("unknown-usecase", f"{word!r} is not a use case", hint)
    return words
