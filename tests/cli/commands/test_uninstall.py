import json
from pathlib import Path

import pytest

from rocmenv.cli.app import main
from rocmenv.environments import store


@pytest.mark.parametrize("arguments", [[], ["work", "--all"], ["", "--all"]])
def test_it_takes_either_a_name_or_all(capsys, arguments):
    assert main(["uninstall", *arguments, "--dry-run", "--json"]) == 2
    assert json.loads(capsys.readouterr().out)["error"]["code"] == "usage"


@pytest.mark.slow
def test_all_takes_tuned_kernels_also_where_rocmenv_installed_nothing(capsys):
    choices = Path(store.tuning_file("external-usr"))
    choices.parent.mkdir(parents=True)
    choices.write_text("{}")
    assert main(["uninstall", "--all", "--yes"]) == 0
    assert not Path(store.tuning_directory()).exists()
