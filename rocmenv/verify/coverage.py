"""Whether the code that a binary holds runs on a card. Nothing here reads a file."""

import re
from collections.abc import Iterable, Sequence

import msgspec

from rocmenv.catalog.model import Catalog
from rocmenv.catalog.releases import Release
from rocmenv.verify.results import Rung, Status, listed

_IN_FILE_NAME = re.compile(r"(gfx\d+(?:-\d+)?-generic|gfx\d{1,2}[0-9a-f]{2}(?![0-9A-Za-z]))(?:[-:_](xnack[+-]))?")


class Need(msgspec.Struct, frozen=True, kw_only=True):
    """What the runtime will look for on behalf of a card."""

    card: str
    # In its order of preference: the target that it takes the card for, and the others whose code it loads there.
    processors: tuple[str, ...]
    # The modes that the card is in, such as xnack-. Code that states the opposite is not loaded.
    features: frozenset[str]


class CodeSet(msgspec.Struct, frozen=True, kw_only=True):
    """The code of one library, or one group of its kernel files."""

    name: str
    bundles: Sequence[frozenset[str]]
    # Why nothing can be said, where there are no bundles.
    unknown: str = "it holds no GPU code that can be read; it may need none, or compile it when it runs"
    optional: bool = False


def need_of(
    card: str, seen_as: str, features: Iterable[str], catalog: Catalog, release: Release | None, *, generic: bool
) -> Need:
    """Returns the code that the runtime will look for on `card`.

    `seen_as` differs from `card` under an override. `generic` is whether the runtime loads generic code.
    """
    target = catalog.targets.get(seen_as)
    others = (target.generic if target and generic else None, release.fallbacks.get(seen_as) if release else None)
    return Need(card=card, processors=(seen_as, *filter(None, others)), features=frozenset(features))


def overridden(value: str) -> str | None:
    """The target that an HSA_OVERRIDE_GFX_VERSION stands for: gfx90a for 9.0.10."""
    numbers = re.fullmatch(r"(\d{1,2})\.(\d{1,2})\.(\d{1,2})", value, re.ASCII)
    return "gfx{}{:x}{:x}".format(*map(int, numbers.groups())) if numbers else None


def target_in_name(file_name: str) -> str | None:
    """The target in a file's name: gfx90a:xnack+ for Kernels.so-000-gfx90a-xnack+.hsaco."""
    found = _IN_FILE_NAME.search(file_name)
    return ":".join(filter(None, found.groups())) if found else None


def match(targets: Iterable[str], need: Need) -> str | None:
    """The one of `targets` that the runtime would load. A feature left out suits both modes."""
    opposite = {feature[:-1] + ("-" if feature.endswith("+") else "+") for feature in need.features}
    usable = {each.split(":")[0]: each for each in sorted(targets) if opposite.isdisjoint(each.split(":"))}
    return next((usable[processor] for processor in need.processors if processor in usable), None)


def targets_held(code_sets: Iterable[CodeSet]) -> list[str]:
    """Every target that these have code for, oldest first."""
    held = {target for code_set in code_sets for bundle in set(code_set.bundles) for target in bundle}
    return sorted(held, key=lambda target: (len(target.split(":")[0]), target))


def judge(code_set: CodeSet, need: Need) -> tuple[Status, str]:
    """Whether one library's code runs on the card, as a status and its reason."""
    if not code_set.bundles:
        return "not-provable", code_set.unknown
    matches = {bundle: match(bundle, need) for bundle in set(code_set.bundles)}
    served = sum(bool(matches[bundle]) for bundle in code_set.bundles)
    held = targets_held([code_set])
    if served == len(code_set.bundles):
        return "passed", listed(sorted(filter(None, matches.values())))
    if served:
        return "not-provable", f"only {served} of its {len(code_set.bundles)} bundles have code for it"
    if any("spirv" in target for target in held):
        return "not-provable", "it holds SPIR-V, which is compiled when it runs"
    return "not-provable" if code_set.optional else "failed", f"has only {listed(held, 30)}" if held else "has none"


def code_rung(code_sets: Sequence[CodeSet], need: Need, hint: str) -> Rung:
    """The result of the `code` rung for one card, over all the libraries."""
    verdicts = [(code_set, *judge(code_set, need)) for code_set in code_sets]
    evidence = tuple(f"{code_set.name}: {text}" for code_set, _, text in verdicts)
    failed, passed, unproved = (
        [(code_set.name, text) for code_set, status, text in verdicts if status == wanted]
        for wanted in ("failed", "passed", "not-provable")
    )
    if failed:
        held = targets_held(code_set for code_set, status, _ in verdicts if status == "failed")
        message = f"no code for {_wanted(need, held)} in {listed(name for name, _ in failed)}"
        return Rung("code", "failed", message, hint, need.card, evidence=evidence)
    if not passed:
        message = listed((f"{name}: {text}" for name, text in unproved), 1) or "there is no library with GPU code"
        return Rung("code", "not-provable", message, "", need.card, evidence=evidence)
    message = f"{listed(text for _, text in passed)} code in {listed(name for name, _ in passed)}"
    if unproved:
        message += f"; not provable for {listed(name for name, _ in unproved)}"
    # Of a library that has code for the card in only some of its bundles, nobody can say that it serves the card.
    doubtful = any(status == "not-provable" and each.bundles and not each.optional for each, status, _ in verdicts)
    return Rung("code", "not-provable" if doubtful else "passed", message, "", need.card, evidence=evidence)


def _wanted(need: Need, held: Sequence[str]) -> str:
    """Names the code that is missing. The modes are named only where code for the other mode is there."""
    seen_as = need.processors[0]
    wanted = ":".join([seen_as, *sorted(need.features)]) if any(f"{seen_as}:" in each for each in held) else seen_as
    return wanted if seen_as == need.card else f"{wanted}, which the override makes of {need.card},"
