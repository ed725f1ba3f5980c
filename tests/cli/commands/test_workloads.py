import json

import pytest

from rocmenv.cli.app import main


def answer(capsys, *arguments):
    return main([*arguments, "--json"]), json.loads(capsys.readouterr().out)


def test_a_plan_names_its_workloads(capsys):
    status, plan = answer(capsys, "install", "--root", "rx580-debian12", "--with", "llama.cpp", "--dry-run")
    [environment] = plan["environments"]
    assert (status, environment["workloads"], environment["rocm"]) == (0, ["llama.cpp"], "")
    assert "libggml0-backend-vulkan" in environment["packages"]


def test_the_list_has_a_line_for_each_workload(capsys):
    _, listed = answer(capsys, "add", "--list")
    assert main(["add", "--list"]) == 0
    _, *lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines] == [each["name"] for each in listed["workloads"]]


def test_the_list_says_how_each_build_was_checked(capsys):
    status, listed = answer(capsys, "add", "--list")
    variants = {each["name"]: each["variants"] for each in listed["workloads"]}
    assert (status, variants["pytorch"]["rocm6.3"], variants["hipify"]["debian"]) == (0, "stand-in", "installed")


@pytest.mark.parametrize(
    ("arguments", "status", "code"),
    [
        (["add"], 2, "usage"),
        (["add", "nonesuch"], 2, "unknown-workload"),
        (["install", "--with", "jax", "--host-only"], 2, "usage"),
        (["remove", "jax"], 1, "no-environment"),
        (["bench"], 3, "nothing-to-measure"),
        (["bench", "--model", "/nonesuch.gguf"], 2, "bad-model"),
        (["bench", "--model", "/"], 2, "bad-model"),
        (["bench", "--model", __file__], 2, "bad-model"),
    ],
)
def test_bad_input_is_named(capsys, arguments, status, code):
    found, failure = answer(capsys, *arguments)
    assert (found, failure["error"]["code"]) == (status, code)
