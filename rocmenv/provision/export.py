"""Writes an environment as a bundle, or a container as an OCI archive or a build directory, whole or not at all."""

import contextlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from rocmenv.environments.container.view import with_system_path
from rocmenv.environments.kernel_folder import kernel_folders
from rocmenv.environments.variables import variables_of
from rocmenv.errors import RefusedError, RocmenvError
from rocmenv.formats.bundle import Origin, write_bundle
from rocmenv.formats.checksum import fingerprint, seal
from rocmenv.formats.host_layer import add_host_layer
from rocmenv.formats.record import Environment
from rocmenv.passwords import without_passwords
from rocmenv.planning.commands.export_host import HostOrder
from rocmenv.planning.commands.install_repairs import require_not_outdated
from rocmenv.planning.commands.preflight import require_known_system
from rocmenv.planning.kinds import image as recipe
from rocmenv.planning.kinds.base import HostKind, store_of
from rocmenv.planning.kinds.bundles import packages_to_bundle
from rocmenv.planning.kinds.registry import kind_of
from rocmenv.planning.request import Context
from rocmenv.provision.bundle_payload import pack_payload
from rocmenv.provision.images import image_id, image_lock, saved_image
from rocmenv.provision.kernel_folders import ExportedFolder, exported_folders
from rocmenv.provision.keys import fetch_key
from rocmenv.provision.lock_contents import require_known_contents
from rocmenv.provision.oci import write_oci_archive
from rocmenv.provision.partial_mirror import pack_archive
from rocmenv.resources import collection_directory

# On an exported image: a fingerprint of the image and the variables that it was made from.
SOURCE_LABEL = "rocmenv.exported"
CONTAINERFILE = """\
# ROCm {environment.rocm} ({environment.release}) for {targets}, as rocmenv builds it.
# recipe/pins names every package with its version and SHA-256. Delete it to take the newest of recipe/settings instead.
#
#   podman build --network=host --tag rocm .
#   podman run --rm -it --device /dev/kfd --device /dev/dri --group-add keep-groups rocm
ARG BASE={base}
FROM $BASE

COPY recipe /usr/share/rocmenv/recipe
RUN sh /usr/share/rocmenv/recipe/build.sh
{kernel_folders}
{variables}
{labels}
CMD ["/bin/bash"]
"""


def export_bundle(environment: Environment, destination: Path, context: Context) -> list[str]:
    """Writes the bundle, and returns warnings."""
    require_known_contents(environment)
    kind = kind_of(environment)
    if not isinstance(kind, HostKind):
        lock = image_lock(environment)
        with _atomic_output(destination) as draft, draft.open("wb") as file, saved_image(environment) as image:
            write_bundle(file, environment, lock, image)
        return []
    require_known_system(context)
    require_not_outdated(environment, context)
    origin = Origin(system=context.system.name, store=store_of(environment, context))
    apt = context.machine.apt
    names = packages_to_bundle(kind, environment, context)
    packages = {name: apt.packages[name].version if apt.installed(name) else None for name in names}
    with _atomic_output(destination) as draft:
        payload, warnings = pack_payload(packages, kind.directories(environment, origin.store), draft.parent)
        with draft.open("wb") as file, payload.open("rb") as source:
            write_bundle(file, environment, origin, source)
    return warnings


def export_with_host(
    environment: Environment | None, order: HostOrder, destination: Path, context: Context
) -> list[str]:
    """Writes a bundle of a host layer, with the environment if there is one, and returns warnings."""
    with _atomic_output(destination) as draft:
        packed, selection = pack_archive(order, draft.parent)
        warnings = export_bundle(environment, draft, context) if environment else []
        with packed.open("rb") as archive:
            add_host_layer(draft, selection, archive)
    return warnings


def export_oci_archive(environment: Environment, destination: Path, name: str | None = None) -> None:
    """Writes the archive. With a `name`, every engine loads it under that."""
    labels = {SOURCE_LABEL: source_of(environment)}
    folders = exported_folders(environment)
    links = {f"{each.path}/{name}": target for each in folders for name, target in each.links.items()}
    with _atomic_output(destination) as draft, tempfile.TemporaryFile(dir=draft.parent) as docker_archive:
        with saved_image(environment) as image:
            shutil.copyfileobj(image, docker_archive)
        docker_archive.seek(0)
        with draft.open("wb") as file:
            variables, tag = _variables(environment, folders), name or environment.release
            write_oci_archive(
                file, docker_archive, tag, variables, links, name=name or stable_name(environment), labels=labels
            )


def export_text(text: str, destination: Path) -> None:
    with contextlib.suppress(OSError):
        destination.parent.mkdir(parents=True, exist_ok=True)
    with _atomic_output(destination) as draft:
        draft.write_text(text, encoding="utf-8", errors="surrogateescape")


def stable_name(environment: Environment) -> str:
    """The name of the environment's exported image. Only a tag may have capitals, and none a plus."""
    return f"localhost/rocmenv:{environment.name.replace('+', '_')}"


def source_of(environment: Environment) -> str:
    """A fingerprint of all that an exported image is made from."""
    faults = [folder.fault for folder in kernel_folders(msgspec.to_builtins(environment))]
    return fingerprint([image_id(environment), _variables(environment, []), faults])[:16]


def export_directory(environment: Environment, destination: Path, context: Context) -> None:
    # The directory is made to be handed on.
    context = context.with_request(mirror=context.request.mirror and without_passwords(context.request.mirror))
    lock = image_lock(environment)
    locked = recipe.with_lock(environment, lock)
    release = context.catalog.releases.get(environment.release)
    if release is None:
        raise RefusedError("unknown-release", f"these profiles lack {environment.release}", "export a bundle instead")
    release = recipe.on_base(release, lock.system)
    image = recipe.base_image(locked, release, context).image.partition("://")[2]
    packages = recipe.image_packages(locked, release, context)
    laid_over = packages.files | {path: fetch_key(key) for path, key in packages.keys.items()}
    folders = exported_folders(environment)
    scripts = {f"recipe/{each.folder.fault}.sh": each.shell_code for each in folders}
    files = {
        **scripts,
        "Containerfile": CONTAINERFILE.format(
            environment=environment,
            targets=", ".join(environment.targets),
            base=f"{image}@{lock.base.digest}" if lock.base and lock.base.source == "registry" else image,
            variables=_instructions("ENV", _variables(environment, folders)),
            kernel_folders="".join(f"RUN sh -e /usr/share/rocmenv/{path}\n" for path in scripts),
            labels=_instructions("LABEL", recipe.labels(locked)),
        ),
        "rocmenv.lock": seal(lock),
        "recipe/build.sh": (collection_directory() / "roles/build_image/files/build.sh").read_text(),
        **{f"recipe/{name}": text for name, text in recipe.recipe_files(locked, release, context).items()},
        **{f"recipe/root{path}": text for path, text in laid_over.items()},
    }
    with _atomic_output(destination) as draft:
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text, encoding="utf-8")


def _variables(environment: Environment, folders: list[ExportedFolder]) -> dict[str, str]:
    own = with_system_path(variables_of(msgspec.to_builtins(environment)))
    return own | {each.folder.variable: each.path for each in folders}


def _instructions(word: str, values: dict[str, str]) -> str:
    """Containerfile lines such as ENV for these values. $ is escaped, since it expands even between quotes."""
    quoted = {name: json.dumps(value, ensure_ascii=False).replace("$", "\\$") for name, value in values.items()}
    return "".join(f"{word} {name}={value}\n" for name, value in quoted.items())


@contextlib.contextmanager
def _atomic_output(destination: Path) -> Iterator[Path]:
    """Yields a path to write, which replaces `destination` only if all goes well."""
    try:
        with tempfile.TemporaryDirectory(prefix=".rocmenv-export-", dir=destination.absolute().parent) as beside:
            yield Path(beside, "draft")
            os.replace(Path(beside, "draft"), destination)
    except OSError as error:
        message = f"cannot write {destination}: {error.strerror}"
        raise RocmenvError("cannot-write", message, "choose a place that you may write to, with room") from None
