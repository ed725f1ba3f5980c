# Distributions built on Debian or Ubuntu. Their base release is read from the machine, so only differences stand here.
# The entries are model-labelled and were not checked on these systems. Each address is where to check one.

derivatives:
  mint:
    name: Linux Mint
    # LMDE, the edition that is built on Debian, has used both ids.
    os_ids: [linuxmint, lmde]
    sources: [https://linuxmint.com]
  pop:
    name: Pop!_OS
    os_ids: [pop]
    own_kernel: Pop!_OS ships its own kernel. Get the newest with `sudo apt update && sudo apt full-upgrade`.
    sources: [https://github.com/pop-os/linux]
  neon:
    name: KDE neon
    os_ids: [neon]
    sources: [https://neon.kde.org]
  proxmox:
    name: Proxmox VE
    # Its os-release is Debian's own.
    marker_package: proxmox-ve
    own_kernel: >-
      Proxmox VE ships its own kernel. Find a newer one with `apt search proxmox-kernel`, install it and reboot.
    own_firmware: >-
      Debian's firmware package would remove proxmox-ve. Update Proxmox's own with `apt install pve-firmware`.
    hosts_lxc_guests: true
    sources: [https://pve.proxmox.com/wiki/Proxmox_VE_Kernel, https://pve.proxmox.com/wiki/Firmware_Updates]
  truenas:
    name: TrueNAS
    # Its os-release is Debian's own. apt and dpkg are links to this file, which says that they are disabled.
    marker_package: truenas
    marker_file: /usr/local/bin/pkg_mgmt_disabled
    appliance: true
    sources: [https://github.com/truenas/middleware/pull/12140]
  elementary:
    name: elementary OS
    os_ids: [elementary]
    sources: [https://elementary.io]
  zorin:
    name: Zorin OS
    os_ids: [zorin]
    sources: [https://zorin.com/os]
  tuxedo:
    name: TUXEDO OS
    os_ids: [tuxedo]
    own_kernel: TUXEDO OS ships its own kernel. Get the newest with `sudo apt update && sudo apt full-upgrade`.
    sources: [https://www.tuxedocomputers.com]
