"""Short ways to make a plan and look into it."""

import pytest

from rocmenv.errors import RocmenvError
from rocmenv.planning.commands.install import plan_install
from rocmenv.planning.request import Context, Request
from rocmenv.planning.steps import ConfigFiles, InstallPackages

NO_AMD = {f"https://{host}": "no answer" for host in ("repo.radeon.com", "repo.amd.com", "stable.repo.amd.com")}
USER = {"name": "ada", "uid": 1000, "groups": ["ada"], "session_groups": ["ada"]}


def context(files, *targets, **request):
    return Context(files.read(), files.catalog, Request(targets=targets, **request))


def install(files, *targets, **request):
    return plan_install(context(files, *targets, **request))


def refusal(files, *targets, **request):
    with pytest.raises(RocmenvError) as caught:
        install(files, *targets, **request)
    return caught.value


def routes(plan):
    return [(environment.release, environment.kind) for environment in plan.environments]


def notes(plan):
    return {note.id: note for note in plan.notes}


def steps_of(plan, kind):
    return [step for step in plan.steps if isinstance(step, kind)]


def packages(plan, owner):
    steps = (step for step in steps_of(plan, InstallPackages) if step.owner == owner)
    return [package for step in steps for package in step.package_set.packages]


def written(plan):
    """Every file that the plan writes, by path."""
    files = [step.package_set.files for step in steps_of(plan, InstallPackages)]
    files += [step.files for step in steps_of(plan, ConfigFiles)]
    return {path: text for each in files for path, text in each.items()}
