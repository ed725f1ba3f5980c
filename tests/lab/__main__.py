"""A throwaway host to try things in by hand: `python -m tests.lab debian13`."""

import argparse
import subprocess
import sys

from tests.lab import layers
from tests.lab.host import Host
from tests.lab.shell import PASSWORD, USER
from tests.lab.simulated.cards import CARDS, plug, provide_firmware

LAYERS = {
    name.lower().replace("_", "", 1).replace("_", "-"): layer
    for name, layer in vars(layers).items()
    if isinstance(layer, layers.Layer)
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.lab", description="Run a shell in a throwaway host.")
    parser.add_argument("layer", choices=LAYERS)
    parser.add_argument("-c", "--command", help="run this instead of an interactive shell")
    parser.add_argument("--user", action="store_true", help=f"as {USER}, whose password is {PASSWORD}")
    parser.add_argument(
        "--gpu", action="append", choices=CARDS, default=[], help="plug in a card, as if booted with it"
    )
    parser.add_argument("--fresh", action="store_true", help="without the rocmenv command")
    parser.add_argument("--hybrid", action="store_true", help="with hybrid cgroups")
    parser.add_argument("--no-sys-admin", action="store_true", help="without CAP_SYS_ADMIN")
    parser.add_argument("--offline", action="store_true", help="with no network")
    options = parser.parse_args()
    with Host(
        LAYERS[options.layer],
        rocmenv=not options.fresh,
        cgroups="hybrid" if options.hybrid else "legacy",
        sys_admin=not options.no_sys_admin,
        private_network=options.offline,
    ) as host:
        if options.gpu:
            plug(host, *options.gpu)
            provide_firmware(host, *options.gpu)
        command = ["bash", "-c", options.command] if options.command else ["bash", "--login"]
        return subprocess.run(host.argv(command, user=USER if options.user else "root")).returncode


if __name__ == "__main__":
    sys.exit(main())
