"""Where an environment's workloads are, and the variables that lead to them."""

from urllib.parse import quote

import msgspec

from rocmenv.catalog.recipes import Recipe
from rocmenv.environments.variables import SEARCH_PATHS
from rocmenv.formats.lock import fingerprint
from rocmenv.formats.record import CONSTRAINTS, Build, Environment, without_unset
from rocmenv.planning.workloads.placeholders import filled

IN_IMAGE = "/opt/workloads"


def root_of(environment: Environment, store: str) -> str:
    """A successor is built beside it, so the old one works until the new one is whole."""
    if environment.kind == "container":
        return IN_IMAGE
    return f"{store}/workloads/{environment.name}-{environment.release}-{environment.kind}"


def venv_of(environment: Environment, store: str) -> str:
    """Workloads share ROCm's own virtual environment where there is one."""
    if environment.kind == "venv" and not environment.bare:
        return environment.prefix.rpartition("/")[0]
    return f"{root_of(environment, store)}/python"


def paths_of(name: str, environment: Environment, store: str) -> dict[str, str]:
    """The values of {home}, {venv} and {prefix}. Another recipe gets another directory."""
    version = fingerprint(without_unset(environment.builds[name].recipe))[:8]
    return {
        "home": f"{root_of(environment, store)}/{name}-{version}",
        "venv": venv_of(environment, store),
        "prefix": environment.prefix,
    }


def placed_builds(environment: Environment, store: str) -> dict[str, Build]:
    return {name: filled(build, paths_of(name, environment, store)) for name, build in environment.builds.items()}


def has_recipes(environment: Environment) -> bool:
    return any(build.recipe != Recipe() for build in environment.builds.values())


def has_wheels(environment: Environment) -> bool:
    return any(build.recipe.wheels for build in environment.builds.values())


def with_workload_variables(environment: Environment, store: str) -> Environment:
    variables = dict(environment.variables)
    additions = [_guard_variables(venv_of(environment, store))] if has_wheels(environment) else []
    for name, build in placed_builds(environment, store).items():
        recipe = build.recipe
        if recipe.launchers or recipe.archives or (recipe.source and recipe.source.cmake):
            additions.append({"PATH": f"{paths_of(name, environment, store)['home']}/bin"})
        additions.append(build.variables)
    for name, value in (pair for addition in additions for pair in addition.items()):
        if name in SEARCH_PATHS and name in variables:
            value = ":".join(dict.fromkeys(f"{value}:{variables[name]}".split(":")))
        variables[name] = value
    return msgspec.structs.replace(environment, variables=variables)


def _guard_variables(venv: str) -> dict[str, str]:
    """pip ignores uv's variable and uv pip's. Both split the value at spaces, which an address can hide."""
    path = f"{venv}/{CONSTRAINTS}"
    constraints = f"file://{quote(path)}" if any(map(str.isspace, path)) else path
    return {"VIRTUAL_ENV": venv, "PATH": f"{venv}/bin", "PIP_CONSTRAINT": constraints, "UV_CONSTRAINT": constraints}
