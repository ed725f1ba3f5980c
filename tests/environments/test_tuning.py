"""When an environment uses the kernels that `rocmenv tune` chose, and when it stops."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rocmenv.environments import store
from rocmenv.environments.activate import Activation, deactivated
from rocmenv.environments.gpus import read_cards
from rocmenv.environments.hook import watch_code
from rocmenv.environments.tuning import KERNEL_FOLDER, OVERRIDE_FILE, STAMP_COMMAND, find_tuning, setting_of
from rocmenv.tune.choices import Choices
from rocmenv.tune.library import Library
from tests.environments.world import AWKWARD, ROCMENV, cards, install, record_path, shell_command, write

CARDS = cards(100300)


@pytest.fixture
def library(tmp_path):
    return write(tmp_path / AWKWARD / "librocblas.so", "\x7fELF\0\0one build")


def choose(record, library, seen=CARDS, folder=""):
    stamp = subprocess.run([*STAMP_COMMAND, library], capture_output=True, text=True, check=True).stdout.strip()
    setting = setting_of(record, seen, {KERNEL_FOLDER: folder})
    choices = Choices(record["name"], setting, Library(folder, {str(library): stamp}))
    choices.put("N,N", 7)
    return choices.path


def used(record, seen=CARDS, **environ):
    activation = Activation(record, environ, seen)
    return activation.environ().get(OVERRIDE_FILE), activation.warnings


def test_the_choices_are_used_and_taken_back_and_the_users_own_value_wins(library):
    record = install("a")
    path = choose(record, library)
    assert (used(record), Path(path).read_text()) == ((path, []), "N,N,7\n")
    assert used(record, **{OVERRIDE_FILE: "/mine"}) == ("/mine", [])
    active = Activation(record, {}, CARDS).environ()
    assert (deactivated(active), used(install("b"), **active)) == ({}, (None, []))


def test_they_end_with_a_warning_when_rocblas_is_replaced(library):
    record = install("a")
    choose(record, library)
    os.utime(library, (1, 1))
    path, [warning] = used(record)
    assert (path, "its rocBLAS has changed" in warning) == (None, True)


@pytest.mark.parametrize("change", [{"release": "7.3"}, {"details": {"image": "other"}}])
def test_another_release_or_image_does_not_get_them(library, change):
    record = install("a")
    choose(record, library)
    assert used(record | change) == (None, [])


def test_a_later_environment_of_the_same_name_does_not_inherit_them(library):
    record = install("a")
    os.utime(record_path("a"), (1, 1))
    choose(record, library)
    assert used(install("a")) == (None, [])


def test_they_hold_for_one_model_of_card(library):
    record = install("a", targets=("gfx1030", "gfx1100"))
    path = choose(record, library)
    sibling = cards(100300)
    sibling[0].model += "-larger"
    seen = (cards(100300, 100300), cards(110000), cards(100300, 110000), sibling, [])
    assert [used(record, each)[0] for each in seen] == [path, None, None, None, None]


def test_each_kernel_folder_has_its_own(library):
    record = install("a")
    packaged, own = choose(record, library), choose(record, library, folder="/own")
    assert [used(record, **{KERNEL_FOLDER: folder})[0] for folder in ("", "/own", "/other")] == [packaged, own, None]


def test_another_user_does_not_get_them(library, monkeypatch):
    record = install("a")
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    choose(record, library)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    assert used(record) == (None, [])


def test_a_container_tests_its_own_files_and_kernel_folder(library):
    record = install("a")
    path = choose(record, library)
    script = find_tuning(record, CARDS, {}).shell_code() + f'printf %s "${OVERRIDE_FILE}"'

    def inside(**environ):
        done = subprocess.run(["/bin/sh", "-c", script], env=environ, capture_output=True, text=True, check=True)
        return done.stdout, "has changed" in done.stderr

    assert (inside(), inside(**{KERNEL_FOLDER: "/run/other"})) == ((path, False), ("", True))
    write(library, "a longer build than the first")
    assert inside() == ("", True)


@pytest.mark.parametrize(
    "content", ["", "[]", '{"format": 2}', '{"format": 1}', '{"format": 1, "settings": {"x": {"stamps": {}}}}']
)
def test_choices_that_cannot_be_read_cost_only_a_warning(content):
    write(store.tuning_file("a"), content)
    path, [warning] = used(install("a"))
    assert (path, warning.startswith("tuned kernels are not used")) == (None, True)
    assert store.tuning_file("a") in watch_code({}, "a", fish=False)


def test_the_stored_form(library):
    choose(install("a"), library)
    content = json.loads(Path(store.tuning_file("a")).read_text())
    [stored] = content["settings"].values()
    assert (content["format"], stored["kernel_folder"], stored["indexes"]) == (1, "", {"N,N": 7})


def test_without_choices_run_does_not_import_this():
    install("a", default=True)
    command = [sys.executable, "-X", "importtime", "-m", "rocmenv", "run", "--", "true"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert ("environments.launch" in imported, "tuning" in imported) == (True, False)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_the_hook_follows_new_choices_and_an_upgrade_of_rocblas(library, shell):
    record = install("a", default=True)
    path = choose(record, library, seen=Activation(record, os.environ, read_cards()).visible)
    os.rename(store.tuning_file("a"), "aside")
    show = f"_rocmenv_hook; printenv {OVERRIDE_FILE} || echo none"
    hook = subprocess.run([*ROCMENV, "init", shell], capture_output=True, text=True, check=True).stdout
    script = [hook, show, 'mv aside "$CHOICES"', show, 'printf "\\177ELF\\0\\0another build" >"$LIBRARY"', show]
    environ = os.environ | {"CHOICES": store.tuning_file("a"), "LIBRARY": str(library)}
    done = subprocess.run([*shell_command(shell), "-c", "\n".join(script)], env=environ, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["none", path, "none"], done.stderr
