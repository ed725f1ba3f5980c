"""What a record says of each workload in it: enough to install the same build again, without its profile."""

import msgspec

from rocmenv.catalog.recipes import Recipe

# In a virtual environment that holds workloads: the versions that pip and uv must keep, a `name==version` a line.
CONSTRAINTS = "rocmenv-constraints.txt"


class Build(msgspec.Struct, frozen=True, kw_only=True):
    variant: str
    backend: str
    # From apt: on the host, or in the image.
    packages: tuple[str, ...] = ()
    # What is fetched and built. Its texts, and the variables, may still hold {home} and the like.
    recipe: Recipe = Recipe()
    variables: dict[str, str] = {}
    download_mb: int = 0
    disk_mb: int = 0


def without_unset(value: object) -> object:
    """For the fingerprints that name directories and images, which a field added later must not change."""
    plain = msgspec.to_builtins(value)
    if isinstance(plain, dict):
        return {name: without_unset(each) for name, each in plain.items() if each}
    return [without_unset(each) for each in plain] if isinstance(plain, list | tuple) else plain
