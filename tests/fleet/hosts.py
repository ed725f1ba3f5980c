"""Made-up machines, visited through the real collector."""

from unittest import mock

from rocmenv.fleet import collector
from rocmenv.fleet.survey import survey_host
from rocmenv.fleet.variables import read_variables

MANIFEST = {"privilege": "root", "stores": {"machine": "/var/lib/rocmenv"}}


class Visits:
    """The files are a directory's. The probe would ask this computer, so its answers are given."""

    def __init__(self, files, people=None, probed=MANIFEST):
        self.count = 0
        self._top = str(files)
        self._probe = {"probe_fields": lambda: probed, "people_fields": lambda users, group: people or {}}

    def __call__(self, questions):
        self.count += 1
        with mock.patch.multiple(collector, **self._probe):
            return collector.collect(questions, self._top)


def wishes(directory=".", **variables):
    named = {f"rocmenv_{name}": value for name, value in variables.items()}
    return read_variables(named, named.get, str(directory))


def survey(files, people=None, *, inspect=False, **variables):
    return survey_host(Visits(files, people), wishes(**variables), files.catalog, inspect=inspect)
