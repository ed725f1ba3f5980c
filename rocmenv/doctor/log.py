"""Finds the known messages in a log."""

import bisect
import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import BinaryIO, NamedTuple

from rocmenv.catalog.diagnosis import Message
from rocmenv.doctor.log_text import read_pieces, without_prefixes
from rocmenv.doctor.wording import Search, searches_for, squeeze

NEARBY = 300
SHOWN = 240
WORD, STRIDE = 8, 4


class LogMatch(NamedTuple):
    """The first place where a log holds a message."""

    message: str
    origin: str
    line: int
    text: str
    # With line ends gone, the next line's first digit may hang on to it.
    target: str | None = None


class _KeyFilter:
    """Tells which keys a text may hold, in one pass over it and not in one for each key.

    The text is read as 8-letter words that start at every fourth letter. Wherever a key lies, the text then has all
    the words of one of the key's four cuttings.
    """

    def __init__(self, keys: Collection[bytes]) -> None:
        self._too_short = {key for key in keys if len(key) < WORD + STRIDE - 1}
        self._cuttings: dict[int, list[tuple[bytes, set[int]]]] = defaultdict(list)
        self._telling: set[int] = set()
        for key, start in itertools.product(set(keys) - self._too_short, range(STRIDE)):
            words = list(_words(key[start:]))
            self._cuttings[words[0]].append((key, set(words)))
            self._telling.update(words)

    def likely_keys(self, text: bytes) -> set[bytes]:
        held = self._telling.intersection(_words(text))
        return self._too_short | {key for word in held for key, words in self._cuttings.get(word, ()) if words <= held}


def scan_log(stream: BinaryIO, origin: str, messages: Iterable[Message]) -> tuple[LogMatch, ...]:
    sought, key_filter = _prepare(tuple(messages))
    found: dict[str, LogMatch] = {}
    for first_line, piece in read_pieces(stream, origin):
        text = squeeze(without_prefixes(piece))
        matches = [
            (message.name, match)
            for key in sorted(key_filter.likely_keys(text))
            if (first := text.find(key)) >= 0
            for message, search in sought[key]
            if message.name not in found and (match := _find(message, search, text, first))
        ]
        for name, match in sorted(matches, key=lambda pair: pair[1].start()):
            if name not in found:
                line, shown = _locate(piece, match)
                target = match[1].decode() if match.lastindex else None
                found[name] = LogMatch(name, origin, first_line + line, shown, target)
    return tuple(found.values())


@functools.lru_cache(maxsize=1)
def _prepare(messages: tuple[Message, ...]) -> tuple[dict[bytes, list[tuple[Message, Search]]], _KeyFilter]:
    sought: dict[bytes, list[tuple[Message, Search]]] = defaultdict(list)
    for message in messages:
        for search in (search for wording in message.says for search in searches_for(wording)):
            sought[search.key].append((message, search))
    return sought, _KeyFilter(sought)


def _words(text: bytes) -> Iterator[int]:
    views = (memoryview(text)[start:] for start in range(0, WORD, STRIDE))
    return itertools.chain(*(view[: len(view) // WORD * WORD].cast("Q") for view in views))


def _find(message: Message, search: Search, text: bytes, first: int) -> re.Match[bytes] | None:
    """The first match whose surroundings fit the message. `first` is where the search's key first stands."""
    near, not_near = ([squeeze(word.encode()) for word in words] for words in (message.near, message.not_near))
    for tried, match in enumerate(re.compile(search.pattern).finditer(text, max(first - search.lead, 0))):
        around = text[max(match.start() - NEARBY, 0) : match.end() + NEARBY]
        if (not near or any(word in around for word in near)) and not any(word in around for word in not_near):
            return match
        # Some other program may print the message thousands of times.
        if not tried and near and not any(word in text for word in near):
            break
    return None


def _locate(piece: bytes, match: re.Match[bytes]) -> tuple[int, str]:
    """The number of the line where a match starts, from 0, and the text of its lines."""
    lines = piece.split(b"\n")
    ends = list(itertools.accumulate(len(squeeze(line)) for line in without_prefixes(piece).split(b"\n")))
    first, last = bisect.bisect_right(ends, match.start()), bisect.bisect_left(ends, match.end())
    whole = b" ".join(lines[first : last + 1])
    # In a very long line, skip to just before the match.
    skipped = max(match.start() - (ends[first - 1] if first else 0) - SHOWN // 3, 0) if len(whole) > 2 * SHOWN else 0
    start = bisect.bisect_left(range(len(whole)), skipped, key=lambda length: len(squeeze(whole[:length])))
    text = " ".join(whole[start : start + 4 * SHOWN].decode(errors="replace").split())
    return first, text if len(text) <= SHOWN else f"{text[:SHOWN]}..."
