"""Finds the names of cards, chips and processors in free text, however it is spaced or abbreviated."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rocmenv.catalog.model import Catalog

_Kind = Literal["card", "chip", "processor", "word"]

# A number can be anything (Latitude 5500, UHD 630), so it counts as a model only after one of these, or after nothing.
_LEAD_INS = frozenset(
    {"amd", "ati", "radeon", "gpu", "igpu", "apu", "cpu", "integrated", "with", "w", "and", "or", "a", "an", "my", "x"}
    | {"acer", "asrock", "asus", "biostar", "gigabyte", "msi", "powercolor", "sapphire", "xfx", "yeston"}
    | {"aorus", "devil", "hellhound", "nitro", "pulse", "strix", "taichi", "tuf"}
)
# Only Radeons end like this, so such a model needs no lead-in.
_RADEON_ENDINGS = frozenset({"xt", "xtx", "gre"})
# After a model these leave the chip as it is, where an M or an S would not.
_HARMLESS_ENDINGS = _RADEON_ENDINGS | {"x", "oc", "pro"}
_CHANGING_WORDS = frozenset("mgsuhfk") | {"hs", "hx", "mobile", "laptop"}
_LONGEST_NAME = 8
_ANY_DIGIT = str.maketrans("0123456789", "#" * 10)

_SPELLINGS = (
    (r"\((tm|r)\)", " "),
    (r"(amd|radeon|ryzen|instinct)(?!gpu|gcn)", r" \1 "),
    (r"\br[3579][ -]+(?=(pro )?\d{4})", "ryzen "),
    # The tier and PRO say nothing about a Ryzen's graphics.
    (r"\bryzen\W+(ai\W*)?([3579]\b\W*)?(?:pro\W*)?(?:(hx\W*)|h\b\W*)?(?:pro\W*)?", r"ryzen \1 \3 "),
    (r"\b(\d\d?) ?(gib|g)\b", r"\1gb"),
)


class Product(NamedTuple):
    """One way to write a name. `owner` is a target, or a lookalike's key."""

    pattern: str
    name: str
    owner: str
    kind: _Kind
    shortened: bool = False
    cut: bool = False


class Mention(NamedTuple):
    """The tokens from `start` to before `end`, and all that they could mean."""

    start: int
    end: int
    products: tuple[Product, ...]


class _Token(NamedTuple):
    text: str
    # Whether it touches the token before it, as XT does in 6700XT.
    glued: bool


def find_mentions(text: str, catalog: Catalog, *, from_lspci: bool) -> list[Mention]:
    """The names in lower-case `text`, leaving out any that is part of a longer one.

    lspci never abbreviates, and it begins with the chip, which settles a name such as Vega 10.
    """
    for spelling, plain in _SPELLINGS:
        text = re.sub(spelling, plain, text)
    tokens = _tokens(text)
    index = _index(catalog) if tokens else {}
    found: list[Mention] = []
    for start in range(len(tokens)):
        continues_list = any(mention.end == start for mention in found)
        for end in range(start + 1, min(start + _LONGEST_NAME, len(tokens)) + 1):
            key = _key(tokens[start:end])
            products = [
                product
                for product in index.get(_shape(key), ())
                if all(wanted in (written, "#") for wanted, written in zip(product.pattern, key, strict=True))
                and _begins_well(product, tokens, start, end, continues_list)
                and _ends_well(product, tokens, end)
                and not (from_lspci and product.shortened)
            ]
            if from_lspci and start == 0:
                products = [product for product in products if product.kind == "chip"] or products
            if products:
                found.append(Mention(start, end, _closest(products)))
    return [mention for mention in found if not any(_inside(mention, other) for other in found)]


def _tokens(text: str) -> list[_Token]:
    return [
        _Token(part, position > 0)
        for word in re.findall(r"[a-z0-9#]+", text)
        for position, part in enumerate(re.findall(r"[a-z]+|[0-9#]+", word))
    ]


def _key(tokens: list[_Token]) -> str:
    """The tokens run together, but for a space between two numbers."""
    key = ""
    for token in tokens:
        key += f" {token.text}" if key and not key[-1].isalpha() and not token.text.isalpha() else token.text
    return key


def _shape(key: str) -> str:
    """The key with every digit as #, under which the index lists it."""
    return key.translate(_ANY_DIGIT)


def _index(catalog: Catalog) -> dict[str, list[Product]]:
    """Every way to write each product's name, by its shape."""
    groups: list[tuple[str, _Kind, tuple[str, ...], bool]] = []
    for name, target in catalog.targets.items():
        chips = tuple(part for chip in target.chips for part in chip.name.split(" / "))
        groups.append((name, "chip", (*chips, *target.generation.split(" and ")), False))
        groups += [(name, "card", target.names, True), (name, "processor", target.processors, True)]
    for name, other in catalog.lookalikes.items():
        groups += [(name, "word", other.words, False), (name, "card", other.names, False)]
        groups += [(name, "processor", (model,), "#" not in model) for model in other.processors]
    index = defaultdict(list)
    for owner, kind, names, abbreviate in groups:
        for name in names:
            whole = Product(_key(_tokens(name.lower())), name, owner, kind)
            for product in (whole, *(_abbreviations(whole) if abbreviate else ())):
                index[_shape(product.pattern)].append(product)
    return index


def _abbreviations(whole: Product) -> Iterator[Product]:
    """Yields the shorter ways to write a name.

    RX 6750 XT is also written without its series, as 6750 XT, or without its ending, as RX 6750.
    """
    tokens = _tokens(whole.name.lower())
    numbers = [place for place, token in enumerate(tokens) if not token.text.isalpha()]
    if not numbers:
        return
    model = next((place for place in numbers if len(tokens[place].text) > 1), numbers[0])
    ends = range(model + 1, len(tokens) + 1) if whole.kind == "card" else [len(tokens)]
    # The letters of Pro WX 9100 are part of its model, and a Radeon 9100 is something else.
    starts = range(model if len(numbers) == 1 and model > 1 else model + 1)
    for start in (place for place in starts if not tokens[place].glued):
        for end in ends if start in (0, model) else [len(tokens)]:
            pattern = _key(tokens[start:end])
            if pattern != whole.pattern and len(pattern) >= (3 if whole.kind == "card" else 4):
                yield whole._replace(pattern=pattern, shortened=start > 0, cut=end < len(tokens))


def _begins_well(product: Product, tokens: list[_Token], start: int, end: int, continues_list: bool) -> bool:
    """Whether the token before a match allows it to be this product's name."""
    before = tokens[start - 1].text if start else ""
    if tokens[start].glued and before != "x":
        return False
    if not tokens[start].text.isdigit() or not before or tokens[end - 1].text in _RADEON_ENDINGS:
        return True
    if product.kind == "processor" and before == "radeon":
        return False
    # X570 is a motherboard, 2 x 570 are two cards.
    return not tokens[start].glued and (before in _LEAD_INS or continues_list)


def _ends_well(product: Product, tokens: list[_Token], end: int) -> bool:
    """Whether the token after a match leaves it this product, as OC does and M does not."""
    if product.kind == "word" or end == len(tokens) or tokens[end].text.isdigit():
        return True
    after = tokens[end]
    if product.pattern[0].isalpha() and after.text in _HARMLESS_ENDINGS:
        return product.kind != "processor" or after.text == "pro"
    if after.text in _CHANGING_WORDS:
        return product.pattern[-1].isalpha() and len(after.text) > 1
    return not after.glued and after.text not in _RADEON_ENDINGS


def _closest(products: list[Product]) -> tuple[Product, ...]:
    """The most literal matches. Processors are ranked apart, so that 7600 stays both a Radeon and a Ryzen."""

    def distance(product: Product) -> tuple[int, bool, bool]:
        return product.pattern.count("#"), product.shortened, product.cut

    closest: list[Product] = []
    for is_processor in (False, True):
        group = [product for product in products if (product.kind == "processor") == is_processor]
        closest += [product for product in group if distance(product) == min(map(distance, group))]
    return tuple(closest)


def _inside(mention: Mention, other: Mention) -> bool:
    return mention is not other and other.start <= mention.start and mention.end <= other.end
