"""The quick tests, and those that start Ansible, under the oldest Python and ansible-core and under the newest."""

import pytest

from tests.pythons import UV, make_venv, provide_python, run

pytestmark = pytest.mark.exhaustive

# The Python, and what else is asked of the resolver. With no version, each is the newest on offer.
CASES = {"oldest": ("3.10", ["ansible-core==2.17.*"]), "newest": ("3", [])}


@pytest.mark.parametrize(("version", "pins"), CASES.values(), ids=CASES)
def test_the_suite_passes(tmp_path, version, pins):
    python = provide_python(version, tmp_path / "python")
    # Some tests run the pip that .venv-tests has, and uv brings none.
    venv = make_venv(tmp_path / "venv", python, "--editable", ".[test]", "pip", *pins)
    print(run(venv / "bin/python", "--version"), run(UV, "pip", "show", "--python", venv, "ansible-core")[:40])
    selection = ["-m", "not lab and not exhaustive", "--ignore=tests/test_packaging.py"]
    print(run(venv / "bin/pytest", "--quiet", "-p", "no:cacheprovider", *selection).splitlines()[-1])
