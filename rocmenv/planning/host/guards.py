"""Pins away the kernels and firmware that the profiles reject, so that an ordinary upgrade cannot bring them.

Only the rejected versions are named, so every other update, security fixes included, arrives as before.
"""

import datetime
import itertools
import re
from collections.abc import Iterator

from rocmenv.catalog.base import Range
from rocmenv.machine.model import Kernel
from rocmenv.planning.apt.ownership import write_step
from rocmenv.planning.apt.packages import pin_file
from rocmenv.planning.plan import Contribution
from rocmenv.planning.request import Context
from rocmenv.planning.rules.cards import Card
from rocmenv.planning.rules.restrictions import why_hands_off, why_no_offers
from rocmenv.planning.rules.suitability import effective_version
from rocmenv.versions import parse_version

OWNER = "host:guards"
NEVER = -1
# No major version of Linux has had more minor ones.
LAST_MINOR = 20


def plan_guards(cards: tuple[Card, ...], kernel: Kernel | None, context: Context) -> Contribution:
    parts = Contribution()
    if why_hands_off(context) or why_no_offers(context):
        return parts
    for card in {card.target.name: card for card in cards}.values():
        pins = [*_kernel_pins(card, kernel, context), *_firmware_pins(card, context)]
        if pins:
            name = card.target.name
            summary = f"Keep apt from kernels and firmware that break {name}"
            reason = "an ordinary upgrade must not bring them"
            parts += write_step(OWNER, pin_file(f"guard-{name}", pins), context.machine, summary=summary, reason=reason)
    return parts


def kernel_patterns(span: Range) -> Iterator[str]:
    """Regular expressions for the package versions in a closed range, one for each series."""
    since, before = parse_version(span.since or ""), parse_version(span.before or "")
    for series in itertools.product(range(since[0], before[0] + 1), range(LAST_MINOR + 1)):
        if not since[:2] <= series <= before[:2]:
            continue
        first = since[2] if series == since[:2] else 0
        stem = rf"^{series[0]}\.{series[1]}"
        if series == before[:2]:
            if patches := "|".join(map(str, range(first, before[2]))):
                yield rf"{stem}\.({patches})[^0-9]"
        else:
            # Stable series end long before their patch level reaches four digits.
            yield rf"{stem}\.({'|'.join(map(str, range(first, 1000)))})[^0-9]" if first else rf"{stem}[^0-9]"


def date_patterns(span: Range) -> Iterator[str]:
    """Regular expressions for the firmware versions in a closed range of dates, one for each month."""
    since, before = (datetime.datetime.strptime(text or "", "%Y%m%d") for text in (span.since, span.before))
    days = (since + datetime.timedelta(days=offset) for offset in range((before - since).days))
    for month, group in itertools.groupby(days, key=lambda day: f"{day:%Y%m}"):
        yield f"^{month}({'|'.join(f'{day:%d}' for day in group)})"


def _kernel_pins(card: Card, kernel: Kernel | None, context: Context) -> Iterator[tuple[list[str], str, int]]:
    if kernel is None:
        return
    version = effective_version(card.target, kernel, context.machine)
    names = sorted({name for offer in context.system.kernels for name in (offer.package, offer.headers)})
    for fault in card.target.faults:
        for span in fault.kernel if fault.effect == "reject" and not fault.rocm else ():
            # Upgrades only go up. Ubuntu's versions all end in .0, so a series that is partly good cannot be told.
            if span.since and span.before and version < parse_version(span.since):
                for pattern in kernel_patterns(span):
                    if not _has_good_offer(pattern, span, context):
                        yield [*names, "linux-image-*", "linux-headers-*"], f"version /{pattern}/", NEVER


def _has_good_offer(pattern: str, span: Range, context: Context) -> bool:
    return any(
        re.match(pattern, offer.release) and not span.holds(parse_version(offer.version))
        for offer in context.system.kernels
    )


def _firmware_pins(card: Card, context: Context) -> Iterator[tuple[list[str], str, int]]:
    names = sorted({offer.package for offer in context.system.firmware})
    for fault in card.target.faults:
        for span in fault.firmware_dates if fault.effect == "reject" and names else ():
            if span.since and span.before:
                yield from ((names, f"version /{pattern}/", NEVER) for pattern in date_patterns(span))
