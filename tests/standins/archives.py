"""Small signed repositories that take the place of a host's own sources."""

from tests.standins.debs import repository
from tests.standins.server import StandIn, shared_key


class Archives(StandIn):
    """Serves a repository of these packages under each name."""

    def __init__(self, **debs):
        super().__init__()
        self.names = list(debs)
        self._files = {
            f"{name}/{path}": data
            for name, packages in debs.items()
            for path, data in repository(packages, suite="jammy", origin=name, key=shared_key("ubuntu")).items()
        }

    def file(self, path):
        return self._files.get(path)

    def replace_sources(self, host):
        host.run("rm /etc/apt/sources.list.d/*")
        host.path("/etc/apt/trusted.gpg.d/stand-in.gpg").write_bytes(shared_key("ubuntu").binary)
        host.write("/etc/apt/sources.list", "".join(f"deb {self.url}/{name} jammy main\n" for name in self.names))
        host.run("apt-get update")
