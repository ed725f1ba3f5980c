"""The Vagrantfile, with Debian's Vagrant and libvirt. No box is downloaded: the one that boots is built here."""

import json
import subprocess

import pytest

from tests.lab import outside
from tests.lab.bootable import DEBIAN_13_BOOTABLE, write_disk
from tests.lab.layers import DEBIAN_12

PROJECT = "/root/rocmenv"
QUIET = {"VAGRANT_CHECKPOINT_DISABLE": "1"}
MACHINES = ["debian12", "debian13", "ubuntu2204", "ubuntu2404", "ubuntu2604"]
VAGRANT = DEBIAN_12.derive("vagrant", "vagrant", "vagrant-libvirt", "rsync", "openssh-client")
LIBVIRT = VAGRANT.derive(
    "libvirt",
    *("libvirt-daemon-system", "libvirt-clients", "qemu-system-x86", "qemu-utils", "dnsmasq-base", "iptables"),
    *("python3-pytest", "python3-testinfra"),
)
# `vagrant validate` never looks at what is set for a provider that is not installed, so Vagrant is asked for it.
DESCRIBE = """
require "json"
require "vagrant"
environment = Vagrant::Environment.new
described = environment.machine_names.to_h do |name|
  [name, %i[libvirt virtualbox].to_h do |provider|
    vm = environment.vagrantfile.machine_config(name, provider, nil, nil, false)[:config].vm
    settings = vm.get_provider_config(provider)
    [provider, {
      box: vm.box,
      script: vm.provisioners.first.config.inline,
      unknown: settings._detected_errors,
      pci: (settings.pcis if provider == :libvirt),
    }]
  end]
end
puts JSON.generate(described)
"""


@pytest.fixture(scope="module")
def host(module_lab):
    host = module_lab(VAGRANT, rocmenv=False, private_network=True)
    host.copy_checkout(PROJECT)
    return host


def describe(host, **variables):
    return json.loads(host.run(["ruby", "-e", DESCRIBE], cwd=PROJECT, env=QUIET | variables).stdout)


def test_vagrant_validates_it(host):
    assert "validated successfully" in host.run("vagrant validate --ignore-provider", cwd=PROJECT, env=QUIET).stdout


def test_every_system_has_a_box_and_known_settings_for_both_providers(host):
    machines = describe(host)
    assert list(machines) == MACHINES
    variants = [variant for providers in machines.values() for variant in providers.values()]
    assert len({variant["box"] for variant in variants}) == 2 * len(MACHINES)
    assert [variant["unknown"] for variant in variants] == [[]] * len(variants)
    assert {variant["script"] for variant in variants} == {"/vagrant/bin/rocmenv install --yes --gpu gfx1030"}


def test_the_variables_reach_the_machine_as_text(host):
    card = "RX 6800 XT; $(false)"
    machine = describe(host, ROCMENV_GPU=card, ROCMENV_PCI="03:00.0, 0001:c1:00.1", ROCMENV_OPTIONS="--usecase hip")
    libvirt = machine["debian12"]["libvirt"]
    passed = host.run(f"printf '%s\\n' {libvirt['script']}").stdout.splitlines()
    assert passed[-4:] == ["--gpu", card, "--usecase", "hip"]
    assert [[device[part] for part in ("domain", "bus", "slot", "function")] for device in libvirt["pci"]] == [
        ["0x0000", "0x03", "0x00", "0x0"],
        ["0x0001", "0xc1", "0x00", "0x1"],
    ]


def test_a_bad_pci_address_is_named(host):
    done = host.run("vagrant validate --ignore-provider", cwd=PROJECT, env=QUIET | {"ROCMENV_PCI": "3:0"}, check=False)
    assert done.returncode
    assert 'ROCMENV_PCI holds "3:0"' in done.stderr


@pytest.mark.exhaustive
def test_one_machine_comes_up_and_passes_the_box_tests(lab):
    host = lab(LIBVIRT, rocmenv=False, private_network=True)
    host.copy_checkout(PROJECT)
    _add_box(host, lab(DEBIAN_13_BOOTABLE, rocmenv=False))
    env = QUIET | {"ROCMENV_BOX": "local", "ROCMENV_OPTIONS": "--channel distro --usecase runtime"}
    # The guest needs the package registries, and libvirt's bridges must stay off this machine's own network.
    uplink = [
        "setpriv",
        "--pdeathsig=KILL",
        "slirp4netns",
        "--configure",
        "--disable-host-loopback",
        str(host.pid),
        "tap0",
    ]
    with subprocess.Popen(uplink, stdout=subprocess.DEVNULL) as slirp:
        try:
            host.write("/etc/resolv.conf", "nameserver 10.0.2.3\n")
            host.run("echo 1 >/proc/sys/net/ipv4/ip_forward; virtlogd --daemon; libvirtd --daemon")
            shown = host.run("vagrant up --no-tty --provider libvirt", cwd=PROJECT, env=env).stdout
            assert "Done: " in shown
            host.run("vagrant ssh-config debian13 >ssh-config", cwd=PROJECT, env=env)
            tests = "pytest-3 --confcutdir=tests/boxes tests/boxes --hosts=ssh://debian13 --ssh-config=ssh-config"
            assert "4 passed" in host.run(tests, cwd=PROJECT, env=env).stdout
        finally:
            slirp.kill()


def _add_box(host, guest):
    guest.run("useradd --create-home --shell /bin/bash vagrant")
    guest.write("/etc/sudoers.d/vagrant", "vagrant ALL=(ALL) NOPASSWD: ALL\n", mode=0o440)
    host.run("ssh-keygen -q -t ed25519 -N '' -f key")
    guest.write(".ssh/authorized_keys", host.read("key.pub"), user="vagrant")
    guest.write("/etc/environment", "".join(f"{name}={value}\n" for name, value in outside.variables().items()))
    guest.write("/etc/resolv.conf", "nameserver 10.0.2.3\n")
    write_disk(guest, host.path("/var/tmp/disk"))

    host.write("box/metadata.json", json.dumps({"provider": "libvirt", "format": "qcow2", "virtual_size": 8}))
    host.write(
        "box/Vagrantfile",
        """
        Vagrant.configure("2") do |config|
          config.ssh.private_key_path = "/root/key"
          config.vm.boot_timeout = 900
          config.vm.provider("libvirt") { |libvirt| libvirt.driver = "qemu"; libvirt.cpu_mode = "custom" }
        end
        """,
    )
    # libvirt would otherwise confine QEMU by means that a throwaway host lacks.
    settings = 'user = "root"\ngroup = "root"\nsecurity_driver = "none"\nnamespaces = []\ncgroup_controllers = []\n'
    host.write("/etc/libvirt/qemu.conf", f"{settings}remember_owner = 0\nmax_core = 0\n")
    host.run("qemu-img convert -O qcow2 /var/tmp/disk box/box.img; rm /var/tmp/disk; tar -C box -cf local.box .")
    host.run("vagrant box add --name local ./local.box; rm -r box local.box", env=QUIET)
