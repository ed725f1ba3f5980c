"""Prints what `rocmenv tune` found."""

from collections.abc import Sequence

from rocmenv.cli.render.output import print_table, say
from rocmenv.tune.search import Result
from rocmenv.tune.tuner import VULKAN_HINT

# Tensile's generic kernels, which a target gets when nobody has tuned for it, are fewer than this for any product.
FEW_CANDIDATES = 16
_OWN_FAULTS = {"wrong": "gives wrong numbers", "failed": "fails", "hung": "hangs"}


def print_results(results: Sequence[Result]) -> None:
    rows = [
        (
            each.product.describe(),
            str(each.calls),
            _kernels(each),
            _time(each.seconds_before) if each.own_choice in (None, "right") else str(each.own_choice),
            _time(each.seconds_before if each.status == "unchanged" else each.seconds_after),
            _outcome(each),
        )
        for each in results
    ]
    print_table(("PRODUCT", "CALLS", "KERNELS", "BEFORE", "AFTER", "RESULT"), rows)


def say_findings(results: Sequence[Result]) -> None:
    for each in results:
        name = each.product.describe()
        if each.own_choice in _OWN_FAULTS:
            remedy = "a right one replaces it, for this product alone" if each.index else "nothing could replace it"
            say(f"{name}: rocBLAS's own kernel {_OWN_FAULTS[each.own_choice]}; {remedy}", "warning")
        if each.note:
            say(f"{name}: {each.note}", "warning")
    if few := [each.tried for each in results if each.status != "failed" and each.tried < FEW_CANDIDATES]:
        share = f"{len(few)} of {len(results)} products (kernels: at most {max(few)})"
        say(f"rocBLAS has little to choose from for {share}; {VULKAN_HINT}", "info")


def _kernels(result: Result) -> str:
    out = ", ".join(f"{count} {verdict}" for verdict, count in result.thrown_out.items())
    return f"{result.tried} ({out})" if out else str(result.tried)


def _time(seconds: float | None) -> str:
    return "-" if seconds is None else f"{seconds * 1000:.4g} ms"


def _outcome(result: Result) -> str:
    if result.status == "faster" and result.seconds_before and result.seconds_after:
        return f"{result.seconds_before / result.seconds_after:.2f} times as fast"
    return result.status
