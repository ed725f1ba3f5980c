# Virtual machines that rocmenv provisions from this checkout: `vagrant up debian13`. See docs/testing.md.
#
#   ROCMENV_GPU      the card to install for; by default the one passed through, or else gfx1030
#   ROCMENV_PCI      PCI addresses to pass through, such as "0000:03:00.0 0000:03:00.1" (libvirt only)
#   ROCMENV_OPTIONS  more options for `rocmenv install`, such as "--usecase hip"
#   ROCMENV_BOX      a box to use in place of the one below

require "shellwords"

systems = {
  "debian12" => "debian-12",
  "debian13" => "debian-13",
  "ubuntu2204" => "ubuntu-22.04",
  "ubuntu2404" => "ubuntu-24.04",
  "ubuntu2604" => "ubuntu-26.04",
}
default_machine = "debian13"
cpus = 2
memory_mb = 4096
disk_gb = 64

setting = ->(name) { ENV[name] unless ENV[name].to_s.strip.empty? }

devices = setting["ROCMENV_PCI"].to_s.scan(/[^\s,]+/).map do |address|
  parts = /\A(?:(\h{4}):)?(\h{2}):(\h{2})\.([0-7])\z/.match(address)
  abort "error: ROCMENV_PCI holds #{address.inspect}\nhint: give addresses as lspci prints them, such as 03:00.0" unless parts
  %i[domain bus slot function].zip(parts.captures.map { |digits| "0x#{digits || "0000"}" }).to_h
end

gpu = setting["ROCMENV_GPU"] || ("gfx1030" if devices.empty?)
install = ["/vagrant/bin/rocmenv", "install", "--yes", *(["--gpu", gpu] if gpu), *setting["ROCMENV_OPTIONS"]&.shellsplit]

Vagrant.configure("2") do |config|
  # The guest keeps a .venv of its own, since the host's is for another Python.
  config.vm.synced_folder ".", "/vagrant", type: "rsync", rsync__exclude: [".git/", ".venv*/", ".*_cache/", "__pycache__/"]

  # A cloud image's kernel has no amdgpu. The install adds it, and `vagrant reload` boots it.
  # As the ordinary user, so that it is that user who is given access to the card.
  config.vm.provision "rocmenv", type: "shell", privileged: false, inline: install.shelljoin

  config.vm.provider "libvirt" do |libvirt|
    libvirt.cpus = cpus
    libvirt.memory = memory_mb
    libvirt.machine_virtual_size = disk_gb
    # Only this chipset has PCI Express, without which a card gets no PCIe atomics.
    libvirt.machine_type = "q35" unless devices.empty?
    devices.each { |device| libvirt.pci(device) }
  end

  config.vm.provider "virtualbox" do |virtualbox|
    virtualbox.cpus = cpus
    virtualbox.memory = memory_mb
  end

  systems.each do |name, system|
    config.vm.define name, primary: name == default_machine, autostart: name == default_machine do |machine|
      machine.vm.box = setting["ROCMENV_BOX"] || "cloud-image/#{system}"
      machine.vm.provider "virtualbox" do |_, override|
        override.vm.box = setting["ROCMENV_BOX"] || "bento/#{system}"
      end
    end
  end
end
