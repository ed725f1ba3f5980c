"""Makes the roles' argument specs, their defaults and docs/roles.md from the classes that describe their input."""

import inspect
import re
from typing import Any

import msgspec
import msgspec.inspect as kinds
import yaml

from rocmenv.fleet.variables import PREFIX, HostVariables
from rocmenv.planning import steps
from rocmenv.planning.plan import Step
from rocmenv.provision.play_input import input_fields

Options = dict[str, dict[str, Any]]

HEADER = "# Generated from {source}: python -m tools.generate\n"
STEPS_SOURCE = "rocmenv/planning/steps.py"
INTRODUCTION = """# Step roles

Generated from the step classes. An inventory sets none of these variables, and your own play needs only the role
[`rocmenv.core.install`](ansible.md).

Each step of a plan runs one role, with the step's input in `rocmenv_step` and the run that the journal files it
under in `rocmenv_run`. The tables list the keys of `rocmenv_step`.
"""
TYPES: dict[type[kinds.Type], str] = {
    kinds.StrType: "str",
    kinds.LiteralType: "str",
    kinds.IntType: "int",
    kinds.BoolType: "bool",
    kinds.DictType: "dict",
    kinds.StructType: "dict",
    kinds.ListType: "list",
    kinds.VarTupleType: "list",
}
_COMMENTED_FIELD = re.compile(r"((?:^    # .*\n)+)    (\w+):", re.MULTILINE)


def step_classes() -> dict[str, type[Step]]:
    """Each step class by the name of its role, in alphabetical order."""
    classes = (each for _, each in inspect.getmembers(steps, inspect.isclass) if issubclass(each, Step))
    return dict(sorted((str(each.__struct_config__.tag), each) for each in classes if each is not Step))


def argument_specs() -> dict[str, str]:
    """The text of each role's meta/argument_specs.yml."""
    specs = {role: _spec_file(STEPS_SOURCE, _step_spec(step)) for role, step in step_classes().items()}
    return specs | {"install": _spec_file("rocmenv/fleet/variables.py", _install_spec())}


def defaults_module() -> str:
    """The module that fills in a step's optional keys, since Ansible checks a role's input and leaves it as it is."""
    lines = []
    for role, step in step_classes().items():
        if defaults := {field.name: _default(field) for field in _fields(step) if not _is_required(field)}:
            values = [f'        "{name}": {value!r},'.replace("'", '"') for name, value in defaults.items()]
            lines += [f'    "{role}": {{', *values, "    },"]
    head = '"""The value of each key that a step may leave out, by role."""\n\nfrom __future__ import annotations\n\n'
    table = "\n".join(["DEFAULTS: dict[str, dict[str, object]] = {", *lines, "}\n"])
    return HEADER.format(source=STEPS_SOURCE) + head + table


def manual() -> str:
    sections = [INTRODUCTION]
    for role, step in step_classes().items():
        options = _step_options(step).items()
        rows = "".join(f"| `{name}` | {key['type']} | {key['description']} |\n" for name, key in options)
        sections.append(
            f"## {role}\n\n{' '.join(_paragraphs(step))}\n\n| Key | Type | Meaning |\n|---|---|---|\n{rows}"
        )
    return "\n".join(sections)


def _spec_file(source: str, spec: dict[str, Any]) -> str:
    text = yaml.dump({"argument_specs": {"main": spec}}, Dumper=_IndentedLists, sort_keys=False, width=110)
    return f"---\n{HEADER.format(source=source)}{text}"


class _IndentedLists(yaml.SafeDumper):
    """Indents a list under its key, as ansible-lint wants it."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _install_spec() -> dict[str, Any]:
    """The public role's spec. Choices and defaults are only described, so that it takes all that site.yml takes."""
    paragraphs, comments, options = _paragraphs(HostVariables), _comments(HostVariables), {}
    described = kinds.type_info(HostVariables)
    assert isinstance(described, kinds.StructType)
    for field in described.fields:
        kind, default = _without_none(field.type), _default(field)
        text = comments[field.name] + ("" if default in (None, []) else f" By default {str(default).lower()}.")
        # One environment may stand without a list around it.
        option = {"type": "raw"} if field.name == "environments" else _option_type(kind)
        options[PREFIX + field.name] = {"description": text, **option}
    return {"short_description": paragraphs[0].removesuffix("."), "description": paragraphs[1:], "options": options}


def _option_type(kind: kinds.Type) -> dict[str, Any]:
    elements = {"elements": TYPES[type(kind.item_type)]} if isinstance(kind, kinds.CollectionType) else {}
    return {"type": TYPES[type(kind)], **elements}


def _step_spec(step: type[Step]) -> dict[str, Any]:
    paragraphs, mapping = _paragraphs(step), {"type": "dict", "required": True}
    return {
        "short_description": paragraphs[0].removesuffix("."),
        "description": paragraphs,
        "options": {
            "rocmenv_run": {"description": "The run that the journal files this step under.", **mapping},
            "rocmenv_step": {"description": "The step of the plan.", **mapping, "options": _step_options(step)},
        },
    }


def _step_options(step: type[Step]) -> Options:
    comments, options = _comments(step), {}
    for field in _fields(step):
        kind = _without_none(field.type)
        option: dict[str, Any] = {"description": comments[field.name], **_option_type(kind)}
        if isinstance(kind, kinds.LiteralType):
            option["choices"] = list(kind.values)
        if _is_required(field):
            option["required"] = True
        options[field.name] = option
    return options


def _fields(step: type[Step]) -> list[kinds.Field]:
    described = kinds.type_info(step)
    assert isinstance(described, kinds.StructType)
    return [field for field in described.fields if field.name in input_fields(step)]


def _is_required(field: kinds.Field) -> bool:
    """Whether the key must be given. Ansible refuses null for a required one, so none that may be null is."""
    return field.required and _without_none(field.type) is field.type


def _default(field: kinds.Field) -> object:
    if field.default_factory is not msgspec.NODEFAULT:
        return field.default_factory()
    return None if field.required else msgspec.json.decode(msgspec.json.encode(field.default))


def _without_none(kind: kinds.Type) -> kinds.Type:
    if isinstance(kind, kinds.UnionType):
        return next(each for each in kind.types if not isinstance(each, kinds.NoneType))
    return kind


def _paragraphs(described: type) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in inspect.cleandoc(described.__doc__ or "").split("\n\n")]


def _comments(described: type) -> dict[str, str]:
    """The comment above each field of a class and of its bases."""
    own = (each for each in reversed(described.__mro__) if each.__module__.startswith("rocmenv."))
    found = (match for each in own for match in _COMMENTED_FIELD.findall(inspect.getsource(each)))
    return {name: " ".join(comment.replace("    # ", "").split()) for comment, name in found}
