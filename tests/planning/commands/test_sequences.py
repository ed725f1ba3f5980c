"""Commands one after another, by root and by a user, on both stores, and with the owner's doings in between."""

import random

import pytest
from msgspec.structs import replace

from rocmenv.environments.sitewide import LOGIN_SCRIPT
from rocmenv.errors import RefusedError, RocmenvError
from rocmenv.planning.commands.upgrade import plan_upgrade
from rocmenv.planning.steps import RemovePackages
from tests.machines import MachineFiles
from tests.planning.outside import EVENTS, LivedIn
from tests.planning.plans import notes, steps_of
from tests.planning.stores import Stores

OLD_WHEELS = {"kind": "venv", "release": "10.0"}
WORKLOADS = [{"workloads": (name,)} for name in ("pytorch", "hipify", "vulkan", "llama.cpp", "ollama")]
ROUTES = [OLD_WHEELS | {"kind": kind} for kind in ("system", "venv", "container")] + [{"channel": "distro"}]
COMMANDS = {
    "install": ROUTES + WORKLOADS,
    "add": WORKLOADS,
    "remove": WORKLOADS,
    "upgrade": [{}, {"release": "forky"}],
    "uninstall": [{}],
    "rollback": [{}, {"number": 1}, {"number": 2}],
    "use": [{}],
}


@pytest.fixture
def stores(tmp_path, playbook_module):
    return Stores(MachineFiles(tmp_path).firmware_for("gfx1100"), playbook_module("finish").apply)


def test_repeating_an_upgrade_spares_the_machines_namesake(stores):
    stores.run("sudo", "install", **OLD_WHEELS).run("root", "install").run("sudo", "upgrade")
    assert stores.plan("sudo", "upgrade").steps == ()


def test_an_upgrade_never_moves_onto_a_namesake(stores):
    stores.run("sudo", "install", channel="distro", kind="container").run("root", "install", **OLD_WHEELS)
    with pytest.raises(RefusedError, match="another of that name"):
        stores.plan("sudo", "upgrade", unavailable={"archive:" + each: "down" for each in stores.catalog.systems})


def test_an_upgrade_for_a_card_that_the_profiles_lost_is_refused(stores):
    (environment,) = stores.plan("root", "install").environments
    with pytest.raises(RefusedError, match="profiles no longer describe"):
        plan_upgrade(replace(environment, targets=("gfx9999",)), stores.context("root"))


@pytest.mark.parametrize(
    ("command", "asked"), [("add", {"workloads": ("vulkan",)}), ("remove", {"workloads": ("ollama",)}), ("upgrade", {})]
)
def test_a_rollback_past_an_uninstall_does_not_bring_the_environment_back(stores, command, asked):
    stores.run("root", "install", kind="system", release="10.0", workloads=("ollama",)).run("root", "use")
    stores.run("root", command, **asked).run("root", "uninstall").run("root", "rollback", number=3)
    assert (stores.records, stores.files, stores.packages, stores.things) == ({}, {}, set(), set())


@pytest.mark.parametrize("command", ["upgrade", "uninstall"])
def test_a_rollback_keeps_a_default_that_was_chosen_since(stores, command):
    stores.run("root", "install", "other", **OLD_WHEELS).run("root", "install", **OLD_WHEELS).run("root", "use")
    chosen = stores.run("root", command).run("root", "use", "other").files[LOGIN_SCRIPT]
    assert stores.run("root", "rollback").files[LOGIN_SCRIPT] == chosen


def test_a_rollback_takes_the_latest_change_although_the_clock_was_set_back(stores):
    stores.run("root", "install", **OLD_WHEELS).run("root", "upgrade")
    stores.journals["machine"]["runs"][-1]["time"] = "0"
    assert stores.plan("root", "rollback").title.startswith("undo upgrade")


def test_root_is_warned_that_a_rollback_takes_packages_from_a_users_environment(stores):
    stores.run("sudo", "install", **OLD_WHEELS).run("sudo", "add", workloads=("vulkan",))
    assert "ada's own environment work" in notes(stores.plan("root", "rollback"))["half-undone"].message
    assert "half-undone" not in notes(stores.plan("sudo", "rollback"))


@pytest.mark.parametrize(("command", "asked"), [("upgrade", {}), ("remove", {"workloads": ("llama.cpp",)})])
def test_a_users_change_is_finished_wherever_it_stopped(stores, command, asked):
    stores.run("sudo", "install", **OLD_WHEELS, workloads=("llama.cpp",))
    plan = stores.plan("sudo", command, **asked)
    whole = stores.copy().apply(plan)
    for stop in range(len(plan.steps)):
        again = stores.copy().apply(plan, stop).run("sudo", command, **asked)
        assert (stop, again.things, again.packages, again.records) == (
            stop,
            whole.things,
            whole.packages,
            whole.records,
        )


def test_no_sequence_loses_what_a_record_needs_or_leaves_what_none_does(stores):
    for seed in range(40):
        dice, machine = random.Random(seed), stores.copy().run("sudo", "install", **OLD_WHEELS)
        for _ in range(10):
            command = dice.choice(list(COMMANDS))
            # Root alone cannot take back a change that spans both stores.
            who = "sudo" if command == "rollback" else dice.choice(["root", "sudo"])
            words, asked = (who, command, dice.choice(["work", "work", "other"])), dice.choice(COMMANDS[command])
            try:
                plan, before = machine.plan(*words, **asked), dict(machine.records)
            except RocmenvError:
                continue
            if plan.steps and dice.random() < 0.3:
                plan = machine.apply(plan, dice.randrange(len(plan.steps))).plan(*words, **asked)
            machine.apply(plan)
            assert machine.needs() - machine.packages == machine.things, (seed, words)
            assert sum(machine.records.get(key) != record for key, record in before.items()) <= 1, (seed, words)
            if command in ("install", "add", "upgrade"):
                assert machine.plan(*words, **asked).steps == (), (seed, words)


@pytest.mark.parametrize("seed", range(40))
def test_nothing_that_was_not_ours_is_removed_replaced_or_made_more_readable(
    tmp_path, playbook_module, module_util, seed
):
    dice, machine = random.Random(seed), LivedIn(tmp_path, playbook_module("finish").apply, module_util)
    machine.run("sudo", "install", **dice.choice(ROUTES))
    commands = [*COMMANDS, "rollback", "rollback", "uninstall --all"]
    for _ in range(12):
        for event in dice.choices(EVENTS, k=dice.randrange(3)):
            event(machine, dice)
        command = dice.choice(commands)
        words, asked = ("sudo", command, dice.choice(["work", "other"])), dice.choice(COMMANDS.get(command, [{}]))
        try:
            plan = machine.plan(*words, **asked)
            if plan.steps and dice.random() < 0.2:
                plan = machine.apply(plan, dice.randrange(len(plan.steps))).plan(*words, **asked)
        except RocmenvError:
            continue
        for step in steps_of(plan, RemovePackages):
            assert all(name in step.summary for name in step.remove if name in machine.installed), words
        machine.apply(plan)
        assert machine.harm() == [], words

    for _ in range(2):
        machine.run("sudo", "uninstall --all").reboot()
    assert (machine.harm(), machine.leftovers()) == ([], [])
    assert machine.plan("sudo", "uninstall --all").steps == ()
