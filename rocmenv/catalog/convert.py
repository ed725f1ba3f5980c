"""Turns a YAML document into frozen types.

msgspec's own conversion cannot say on which line or under which key a mistake is, so this walks its type descriptions.
"""

import re
from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from functools import cache, partial
from typing import Any, TypeVar, cast

from msgspec import inspect

from rocmenv.catalog.document import DocumentError, YamlNode

T = TypeVar("T")
Known = Mapping[str, Collection[str]]
# Takes a node and the key that it stands under.
Reader = Callable[[YamlNode, str], Any]

_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_NUMBER = re.compile(r"[0-9]{1,18}|0x[0-9a-fA-F]{1,16}")
# A line break inside a value could add a line to a file that root reads.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def convert(node: YamlNode, kind: type[T], known: Known | None = None) -> T:
    """Returns `node` read as a `kind`. `known` holds the names that text marked with `name_of` may use."""
    return cast(T, _reader(_describe(cast(Any, kind)), known or {})(node, ""))


def mapping_of(node: YamlNode, key: str) -> dict[str, YamlNode]:
    if not isinstance(node.value, dict):
        raise unexpected(node, key, "a mapping of `key: value` lines")
    return node.value


def list_of(node: YamlNode, key: str) -> list[YamlNode]:
    if not isinstance(node.value, list):
        raise unexpected(node, key, "a list such as [one, two]")
    return node.value


def unexpected(node: YamlNode, key: str, expected: str) -> DocumentError:
    """The error for a value of the wrong form."""
    if isinstance(node.value, list | dict):
        found = "a list" if isinstance(node.value, list) else "a mapping"
    else:
        found = repr(node.value[:80]) if node.value else "nothing"
    return DocumentError(node, key, f"expected {expected}, found {found}")


def unknown(node: YamlNode, key: str, what: str, name: str, choices: Collection[str]) -> DocumentError:
    """The error for a name that is not among `choices`, with the nearest one as a hint."""
    close = get_close_matches(name.lower()[:80], list(choices), n=1)
    problem = f"unknown {what} {name[:80]!r}; expected one of: {', '.join(choices) or '(none is defined)'}"
    return DocumentError(node, key, problem, f"did you mean {close[0]!r}?" if close else "")


@cache
def _describe(kind: Any) -> inspect.Type:
    return inspect.type_info(kind)


def _reader(kind: inspect.Type, known: Known) -> Reader:
    """Builds the function that reads a value of this type.

    The type is looked at once, here, and not again for each of thousands of values.
    """
    match kind:
        case inspect.StrType():
            return _text_reader(kind, "text")
        case inspect.Metadata(type=inspect.StrType() as text):
            read = _text_reader(text, (kind.extra_json_schema or {}).get("description", "text"))
            what = (kind.extra or {}).get("name_of", "")
            return _name_reader(read, what, known[what]) if what in known else read
        case inspect.Metadata():
            return _reader(kind.type, known)
        case inspect.VarTupleType():
            return _once(_tuple_reader(kind, known))
        case inspect.DictType():
            return _once(_dict_reader(kind, known))
        case inspect.StructType():
            return _once(_struct_reader(kind, known))
        case inspect.UnionType(types=(only, inspect.NoneType())):
            read_some = _reader(only, known)
            return lambda node, key: None if node.value is None else read_some(node, key)
        case inspect.LiteralType():
            return partial(_choice, {str(choice): choice for choice in kind.values})
        case inspect.IntType():
            return _number
        case inspect.BoolType():
            return _boolean
    raise TypeError(f"{kind} cannot be read from YAML")


def _once(read: Reader) -> Reader:
    """Makes a reader convert each node only once.

    Most values come from defaults, and so are met many times. Holding the node keeps its id from being reused.
    """
    done: dict[int, tuple[YamlNode, Any]] = {}

    def read_once(node: YamlNode, key: str) -> Any:
        if id(node) not in done:
            done[id(node)] = node, read(node, key)
        return done[id(node)][1]

    return read_once


def _text_reader(kind: inspect.StrType, expected: str) -> Reader:
    pattern = re.compile(kind.pattern or "")

    def read(node: YamlNode, key: str) -> str:
        if not isinstance(node.value, str) or not pattern.search(text := node.value.strip()):
            raise unexpected(node, key, expected)
        if _CONTROL.search(text):
            raise unexpected(node, key, "one line of text (`>-` folds a long one)")
        return text

    return read


def _name_reader(read_text: Reader, what: str, names: Collection[str]) -> Reader:
    def read(node: YamlNode, key: str) -> Any:
        if (name := read_text(node, key)) not in names:
            raise unknown(node, key, what, name, names)
        return name

    return read


def _tuple_reader(kind: inspect.VarTupleType, known: Known) -> Reader:
    read_item, named = _reader(kind.item_type, known), _has_name(kind.item_type)

    def read(node: YamlNode, key: str) -> tuple[Any, ...]:
        # Things with names are written as a mapping, so that a site profile can change one of them.
        if named and isinstance(node.value, dict):
            return tuple(_entry(read_item, name, item, key, named) for name, item in node.value.items())
        return tuple([read_item(item, f"{key}[{index}]") for index, item in enumerate(list_of(node, key))])

    return read


def _dict_reader(kind: inspect.DictType, known: Known) -> Reader:
    read_key, read_value = _reader(kind.key_type, known), _reader(kind.value_type, known)
    named = _has_name(kind.value_type)
    return lambda node, key: {
        read_key(YamlNode(name, item.origin, item.line), key): _entry(read_value, name, item, key, named)
        for name, item in mapping_of(node, key).items()
    }


def _struct_reader(kind: inspect.StructType, known: Known) -> Reader:
    fields = {field.encode_name: (field.name, _reader(field.type, known)) for field in kind.fields}
    required = [field.encode_name for field in kind.fields if field.required]

    def read(node: YamlNode, key: str) -> Any:
        written, values = mapping_of(node, key), {}
        for name, item in written.items():
            if name not in fields:
                raise unknown(item, key, "key", name, fields)
            attribute, read_field = fields[name]
            values[attribute] = read_field(item, f"{key}.{name}".lstrip("."))
        if missing := [name for name in required if name not in written]:
            noun = "keys" if len(missing) > 1 else "key"
            raise DocumentError(node, key, f"expected the {noun} {', '.join(missing)}")
        try:
            return kind.cls(**values)
        except ValueError as error:
            raise DocumentError(node, key, str(error)) from None

    return read


def _entry(read: Reader, name: str, node: YamlNode, parent: str, named: bool) -> Any:
    """Reads one entry of a mapping. With `named`, its key becomes its `name` field."""
    key = f"{parent}.{name}".lstrip(".")
    if named:
        node = node._replace(value={"name": node._replace(value=name)} | mapping_of(node, key))
    return read(node, key)


def _choice(choices: Mapping[str, object], node: YamlNode, key: str) -> object:
    if not isinstance(node.value, str) or node.value not in choices:
        raise unexpected(node, key, f"one of {', '.join(choices)}")
    return choices[node.value]


def _number(node: YamlNode, key: str) -> int:
    if not isinstance(node.value, str) or not _NUMBER.fullmatch(node.value):
        raise unexpected(node, key, "a whole number such as 509 or 0x83")
    return int(node.value, 16 if "x" in node.value else 10)


def _boolean(node: YamlNode, key: str) -> bool:
    if not isinstance(node.value, str) or node.value.lower() not in _BOOLEANS:
        raise unexpected(node, key, "true or false")
    return _BOOLEANS[node.value.lower()]


def _has_name(kind: inspect.Type) -> bool:
    return isinstance(kind, inspect.StructType) and kind.fields[0].name == "name"
