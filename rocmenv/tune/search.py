"""Finds the kernel to keep for one product, and proves that rocBLAS then uses it."""

from collections import Counter
from collections.abc import Mapping
from typing import Literal

import msgspec
from msgspec.structs import replace

from rocmenv.tune import decide
from rocmenv.tune.decide import OWN_CHOICE, Verdict
from rocmenv.tune.products import Demand, Product, file_index, override_text
from rocmenv.tune.tuner import Tuner, TunerError


class Result(msgspec.Struct, frozen=True, kw_only=True):
    product: Product
    calls: int
    # `unchanged`: rocBLAS's own choice is right, and stays. `wrong`: it is not, and nothing could take its place.
    status: Literal["faster", "corrected", "unchanged", "wrong", "failed"] = "failed"
    own_choice: Verdict | None = None
    # The indexes of the candidates, by what became of them.
    candidates: dict[Verdict, list[int]] = {}
    index: int | None = None
    kernel_before: str = ""
    kernel_after: str = ""
    seconds_before: float | None = None
    seconds_after: float | None = None
    note: str = ""

    @property
    def tried(self) -> int:
        return sum(map(len, self.candidates.values()))

    @property
    def thrown_out(self) -> Counter[Verdict]:
        return Counter({verdict: len(each) for verdict, each in self.candidates.items() if verdict != "right"})


def search(tuner: Tuner, demand: Demand, stored: Mapping[str, int]) -> Result:
    """Tunes one product. A choice is proved together with the `stored` ones, as the override file will hold them."""
    result = Result(product=demand.products[0], calls=demand.calls)
    try:
        return _search(tuner, demand, stored, result)
    except TunerError as error:
        return replace(result, note=error.message)


def _search(tuner: Tuner, demand: Demand, stored: Mapping[str, int], result: Result) -> Result:
    product = result.product
    own = tuner.observe(product, OWN_CHOICE)
    screened = tuner.time(product, tuner.candidates(product), decide.SCREENING_ROUNDS)
    # The best of many is partly the luckiest, so only fresh rounds decide.
    finalists = decide.fastest(screened)[: decide.FINALISTS]
    if own.verdict == "right":
        final = tuner.time(product, [OWN_CHOICE, *finalists], decide.FINAL_ROUNDS)
    else:
        final = tuner.time(product, finalists, decide.FINAL_ROUNDS) | {OWN_CHOICE: own}
    candidates: dict[Verdict, list[int]] = {}
    for index in sorted(screened):
        candidates.setdefault(final.get(index, screened[index]).verdict, []).append(index)
    is_right = final[OWN_CHOICE].verdict == "right"
    result = replace(
        result,
        status="unchanged" if is_right else "wrong",
        own_choice=final[OWN_CHOICE].verdict,
        candidates=candidates,
        kernel_before=own.kernel,
        seconds_before=final[OWN_CHOICE].median,
    )
    for index in decide.worth_keeping(final):
        chosen = tuner.observe(product, index)
        # Several indexes may stand for one kernel, and then no name would show the choice to take effect.
        if is_right and chosen.kernel and chosen.kernel == own.kernel:
            break
        overrides = override_text({**stored, product.key: file_index(index)})
        if objection := _objection(tuner, demand, chosen, overrides):
            result = replace(result, note=result.note or f"kernel {index} was dropped: {objection}")
            continue
        status = "faster" if is_right else "corrected"
        return replace(
            result, status=status, index=index, kernel_after=chosen.kernel, seconds_after=final[index].median
        )
    return result


def _objection(tuner: Tuner, demand: Demand, chosen: decide.Trial, overrides: str) -> str | None:
    """Why the override file does not do its job, as seen through each function that the command called, or None."""
    if chosen.verdict != "right":
        return "it was not right every time"
    seen = [tuner.observe(product, OWN_CHOICE, overrides) for product in demand.products]
    if not chosen.kernel or seen[0].kernel != chosen.kernel:
        return "rocBLAS did not run it when the override file named it"
    if any(trial.verdict != "right" for trial in seen):
        return "the product was not right when the override file named it"
    return None
