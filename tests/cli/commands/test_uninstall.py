import json

import pytest

from rocmenv.cli.app import main


@pytest.mark.parametrize("arguments", [[], ["work", "--all"], ["", "--all"]])
def test_it_takes_either_a_name_or_all(capsys, arguments):
    assert main(["uninstall", *arguments, "--dry-run", "--json"]) == 2
    assert json.loads(capsys.readouterr().out)["error"]["code"] == "usage"
