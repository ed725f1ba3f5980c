import sys

import pexpect
import pytest

ADDRESS = "https://repo.example/rocm/core/packages/debian12/dists/stable-backports/InRelease"
COMMANDS = (
    "rocmenv install --gpu gfx1030 --rocm 10.1.0 --name a-long-name",
    "usermod --add-subuids 1000000-1065535 ada",
)
PRINTERS = {
    "a message": "say(text, 'warning')",
    "a note": "print_notes([Note('id', 'info', text)])",
    "a table": "print_table(['Check', 'Seen'], [['runtime', text]])",
}


@pytest.mark.parametrize("printer", PRINTERS)
def test_no_address_or_command_is_broken_in_a_narrow_terminal(printer):
    texts = [f"cannot use {ADDRESS} today", *(f"it failed for this reason; to mend it: {each}" for each in COMMANDS)]
    program = "from rocmenv.cli.render.output import *; from rocmenv.cli.render.plans import Note, print_notes\n"
    program += f"for text in {texts!r}: {PRINTERS[printer]}"
    shown = pexpect.spawn(sys.executable, ["-c", program], dimensions=(24, 40), encoding="utf-8").read()
    assert [each for each in (ADDRESS, *COMMANDS) if each not in shown] == [], shown
