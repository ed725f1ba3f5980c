"""`rocmenv list --available`, apart from `list` because it loads the profiles and the planner."""

from collections.abc import Sequence

from rocmenv.catalog.load import load_catalog
from rocmenv.catalog.names import find_target
from rocmenv.cli.render.output import print_json, print_table, say
from rocmenv.errors import InputError
from rocmenv.machine.read import read_machine
from rocmenv.planning.request import Context, Request
from rocmenv.planning.routes.ranking import routes_for
from rocmenv.planning.rules.cards import present_cards


def show_available(gpus: Sequence[str], *, as_json: bool) -> None:
    catalog = load_catalog()
    machine = read_machine(catalog)
    targets = [find_target(gpu, catalog) for gpu in gpus] or [card.target for card in present_cards(machine, catalog)]
    if not targets:
        message = "this machine has no AMD card that the profiles know, so name one"
        raise InputError("no-gpu", message, "rocmenv list --available --gpu GPU")
    context = Context(machine, catalog, Request())
    installed = {(target, each.release, each.kind) for each in machine.environments for target in each.targets}
    offers = [
        {
            "target": target.name,
            "release": route.release.name,
            "rocm": route.release.rocm,
            "channel": route.release.channel,
            "kind": route.kind,
            "evidence": route.evidence,
            "installed": (target.name, route.release.name, route.kind) in installed,
            "command": f"rocmenv install --gpu {target.name} --rocm {route.release.name} --kind {route.kind}",
        }
        for target in {target.name: target for target in targets}.values()
        for route in routes_for(target, context)
        if route.obstacle is None
    ]
    if as_json:
        print_json({"available": offers})
    elif offers:
        columns = ("target", "release", "rocm", "kind", "evidence")
        # The best offer of each series stands for its other patches and kinds.
        best = {(each["target"], str(each["rocm"]).rpartition(".")[0], each["channel"]): each for each in offers[::-1]}
        shown = [each for each in offers if each in best.values() or each["installed"]]
        rows = ([*(str(offer[key]) for key in columns), "installed" if offer["installed"] else ""] for offer in shown)
        print_table([*map(str.upper, columns), ""], rows)
        say(f"--json lists all {len(offers)}, with every patch release and kind")
        say(str(offers[0]["command"]), "hint")
    else:
        say(f"no ROCm can be installed here for {', '.join(target.name for target in targets)}")
        say(f"rocmenv profiles {targets[0].name}", "hint")
