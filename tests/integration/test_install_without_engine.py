"""Debian 12 where no container can run: the install ends with Debian's own compiler, and says what is missing."""

from tests.lab import journey
from tests.lab.layers import DEBIAN_12


def test_debian_12_without_cap_sys_admin_gets_its_own_compiler(lab):
    host = lab(DEBIAN_12, sys_admin=False)
    host.write("/.dockerenv", "")
    before = host.packages()

    done = host.run(journey.INSTALL)
    assert "no rocBLAS" in " ".join((done.stdout + done.stderr).split())
    (environment,) = journey.ask(host, "list")["environments"]
    assert (environment["kind"], environment["release"]) == ("system", "bookworm")
    assert not host.infra.package("podman").is_installed
    assert journey.ask(host, *journey.INSTALL[1:])["changed"] is False

    program = journey.build_with_hipcc(host, "fill.hip", user="root")
    assert "libamdhip64" in journey.needed_libraries(host, program, user="root")
    assert host.infra.file(f"/root/{program}").contains("amdgcn-amd-amdhsa--gfx1030")

    host.run("rocmenv uninstall gfx1030 --yes")
    assert host.packages() == before
