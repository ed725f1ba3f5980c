"""Logs that are made up in the formats of the real programs."""

AMD_KEY = "9386B48A1A693C5C"
FATAL = "amdgpu 0000:0b:00.0: amdgpu: Fatal error during GPU init"
FAULT = "Memory access fault by GPU node-2 (Agent handle: 0x55aa01) on address 0x7f11a000. Reason: Page not present."
# Each log with the cause that must come first. Where the message has others too, that one is only a warning.
DECISIVE = [
    ("hipcc-for-nvidia", "nvcc fatal   : Unknown option '--offload-arch=gfx1030'"),
    ("hipcc-for-nvidia", "nvcc fatal   : Don't know what to do with 'docs/hello.hip'"),
    ("hip-visible-devices-unset", "RuntimeError: Please use HIP_VISIBLE_DEVICES instead of ROCR_VISIBLE_DEVICES"),
    ("dkms-build-failed", "Error! Bad return status for module build on kernel: 6.14.0-29-generic (x86_64)"),
    ("dkms-build-failed", "dkms autoinstall on 6.12.48+deb13-amd64/x86_64 failed for zfs(10) amdgpu(10)"),
    ("dkms-build-failed", "dpkg: error processing package amdgpu-dkms (--configure):"),
    ("dkms-build-failed", "Autoinstall on 6.16.3+deb13-amd64 failed for module(s) amdgpu(10)."),
    ("dkms-build-failed", "dpkg: Fehler beim Bearbeiten des Paketes amdgpu-dkms (--configure):"),
    ("dkms-build-failed", "Errors were encountered while processing:\n linux-headers-6.8.0-51-generic\n amdgpu-dkms"),
    ("dkms-build-failed", "WARNING: amdgpu dkms failed for running kernel"),
    (
        "dkms-build-failed",
        "/tmp/amd.Zz9/amd/amdkcl/kcl_fence.c:88:5: error: implicit declaration of function \u2018x\u2019",
    ),
    ("dkms-build-failed", "Building amdgpu\nError! Your kernel headers for kernel 6.1.0-9-amd64 cannot be found at /x"),
    (
        "dkms-stale-tree",
        "Error! Could not locate dkms.conf file.\nFile: /var/lib/dkms/amdgpu/6.3.6-1/source/dkms.conf "
        "does not exist.\nWARNING: amdgpu dkms failed for running kernel",
    ),
    ("dkms-stale-tree", "Error! Could not locate dkms.conf file."),
    ("dpkg-unfinished", "E: dpkg was interrupted, you must manually run 'sudo dpkg --configure -a' to correct it."),
    ("apt-source-broken", f"The following signatures were invalid: EXPKEYSIG {AMD_KEY} AMD MLSE DevOps"),
    ("apt-source-broken", f"the public key is not available: NO_PUBKEY {AMD_KEY}"),
    (
        "apt-source-broken",
        f"sqv returned an error code (1): Signing key on CA8BB4727A47B4D09B4EE896{AMD_KEY} is not bound",
    ),
    ("apt-source-broken", "W: GPG error: https://repo.radeon.com/rocm/apt/6.1 jammy InRelease: something new"),
    (
        "apt-source-broken",
        "E: The repository 'https://repo.radeon.com/amdgpu/7.2/ubuntu noble Release' does not have a Release file.",
    ),
    (
        "apt-source-duplicate",
        "E: Conflicting values set for option Signed-By regarding source https://repo.radeon.com/rocm/apt/6.2/ noble",
    ),
    (
        "apt-source-duplicate",
        "W: Target Packages (main/x) is configured multiple times in /etc/apt/sources.list.d/rocm.list:1 and",
    ),
    ("apt-distro-conflict", " rocm : Depends: hipcc (= 1.1.1.70200-43~24.04) but 5.7.1-3 is to be installed"),
    ("os-release-unsupported", " rocm-gdb : Depends: libpython3.10 but it is not installable"),
    ("os-release-unsupported", "Unsupported OS: /etc/os-release ID 'zorin'"),
    (
        "os-release-unsupported",
        "/opt/rocm/llvm/bin/ld.lld: error while loading shared libraries: libxml2.so.2: cannot open",
    ),
    (
        "os-release-unsupported",
        "a.out: /lib/libc.so.6: version `GLIBC_2.38' not found (required by /opt/rocm/lib/libx.so)",
    ),
    ("driver-load-blocked", "[drm:amdgpu_init [amdgpu]] *ERROR* VGACON disables amdgpu kernel modesetting."),
    ("driver-load-blocked", "nomodeset detected in kernel parameters, amdgpu requires KMS"),
    ("driver-load-blocked", "[    0.000000] Command line: BOOT_IMAGE=/vmlinuz-6.8.0 root=/dev/sda2 ro nomodeset"),
    ("driver-load-blocked", "Kernel command line: BOOT_IMAGE=/vmlinuz ro rd.driver.blacklist=amdgpu"),
    ("secure-boot", "modprobe: ERROR: could not insert 'amdgpu': Key was rejected by service"),
    ("secure-boot", "systemd-modules-load[412]: Failed to insert module 'amdgpu': Key was rejected by service"),
    ("secure-boot", "$ sudo modprobe amdgpu\n[ 9.1] Loading of module with unavailable key is rejected"),
    ("kernel-too-old", "kfd kfd: amdgpu: GC IP 0c0001  not supported in kfd"),
    ("kernel-too-old", "amdgpu: kfd not supported on this ASIC"),
    ("kernel-too-old", f"amdgpu: Failed to add gfx ip block(GC_HWIP:0xb0501)\n{FATAL}"),
    (
        "kernel-too-old",
        "ROCm error: invalid argument\n  current device: 1, in function f at g.cu:90\n  hipMemGetInfo(free, total)",
    ),
    (
        "firmware-missing",
        f"amdgpu 0000:0b:00.0: Direct firmware load for amdgpu/psp_14_0_3_sos.bin failed with error -2\n{FATAL}",
    ),
    ("firmware-missing", f"amdgpu 0000:0b:00.0: firmware: failed to load amdgpu/navi10_sos.bin (-2)\n{FATAL}"),
    ("firmware-missing", "[drm:amdgpu_pci_probe [amdgpu]] *ERROR* amdgpu requires firmware installed"),
    ("pcie-atomics", "kfd kfd: amdgpu: skipped device 1002:67df, PCI rejects atomics 730<0"),
    ("pcie-atomics", "kfd kfd: skipped device 1002:67ff, PCI rejects atomics\n[    5.120000] usb 1-2: new device"),
    ("pcie-atomics", "RuntimeError: HIP error: the operation cannot be performed in the present state"),
    (
        "platform-config",
        "pci 0000:41:00.0: BAR 0: no space for [mem size 0x800000000 64bit pref]\n"
        "amdgpu 0000:41:00.0: probe with driver amdgpu failed with error -12",
    ),
    ("platform-config", 'NCCL WARN Missing "iommu=pt" from kernel command line which can lead to system instablity'),
    ("gfx-override-wrong", "Memory access fault by GPU node-1 (Agent handle: 0x5a) on address (nil). Reason: Unknown."),
    ("gfx-override-wrong", "HSA_OVERRIDE_GFX_VERSION 10.3 is invalid"),
    ("gpu-memory", "torch.OutOfMemoryError: HIP out of memory. Tried to allocate 2.00 GiB."),
    (
        "container-device-access",
        "Unable to open /dev/kfd read-write: Permission denied\nroot is member of nogroup group",
    ),
    ("container-device-access", "docker: Error response from daemon: Unable to find group render: no matching entries"),
    (
        "wsl-runtime",
        "WSL environment detected.\nhsa api call failure at: rocminfo.cc:1306\n"
        "Call returned HSA_STATUS_ERROR_OUT_OF_RESOURCES: The runtime failed",
    ),
    ("gfx-target-dropped", "Agent creation failed. The GPU node uses a deprecated doorbell type."),
    (
        "gfx-target-dropped",
        "rocBLAS error: Cannot read /x/TensileLibrary.dat: No such file for GPU arch : gfx906\n12:00 x",
    ),
    (
        "gfx-target-dropped",
        'level=WARN msg="amdgpu is not supported (supported types:[gfx1030 gfx90a])" gpu_type=gfx900',
    ),
    (
        "gfx-target-missing",
        "rocBLAS error: Cannot read /usr/lib/TensileLibrary.dat: Illegal seek for GPU arch : gfx1035",
    ),
    (
        "gfx-target-missing",
        "rocBLAS warning: No paths matched /usr/lib/rocblas/library/*gfx1103*co. Make sure that "
        "ROCBLAS_TENSILE_LIBPATH is set correctly.",
    ),
    ("gfx-target-missing", "rocBLAS error: Cannot read /opt/rocm/lib/rocblas/library/TensileLibrary.dat: No such file"),
    ("mixed-rocm-versions", "HSA device gfx1200 (PCI ID 7590) has 2 ISAs but can only support a single ISA"),
    ("mixed-rocm-versions", "ImportError: /opt/rocm/lib/libamdhip64.so.7: undefined symbol: hsa_amd_enable_logging"),
    ("runtime-paths", "./main: error while loading shared libraries: libhipblas.so.3: cannot open shared object file"),
    ("runtime-paths", "OSError: libamdhip64.so.6: cannot open shared object file: No such file or directory"),
    ("runtime-paths", "ImportError: libroctx64.so.4: cannot open shared object file: No such file or directory"),
    ("runtime-paths", "\tlibamdhip64.so.6 => not found"),
    ("mixed-rocm-versions", " trying to overwrite '/opt/rocm-6.3.0/bin/hipcc', which is also in package hipcc6.3.0"),
    ("gpu-memory", "alloc_tensor_range: failed to allocate ROCm0 buffer of size 20971520000"),
    ("cxx-headers-missing", "__clang_hip_runtime_wrapper.h:111:10: fatal error: \u2018cmath\u2019 file not found"),
    ("torch-wrong-build", "AssertionError: Torch not compiled with CUDA enabled"),
    ("torch-wrong-build", "RuntimeError: Found no NVIDIA driver on your system. Please check"),
    ("desktop-graphics-stack", "Cannot find target for triple amdgcn-- Unable to find target for this triple"),
]
OPEN = [
    (
        "faulty-kernels",
        "products failed: wrong results from rocBLAS products, although every call reported success: 9 of 64 values",
    ),
    ("firmware-bad", FAULT),
    ("firmware-bad", "amdgpu: [gfxhub0] no-retry page fault (src_id:0 ring:24 vmid:8 pasid:32770)"),
    ("firmware-bad", "amdgpu: [gfxhub] page fault (src_id:0 ring:153 vmid:8 pasid:32771)"),
    ("firmware-bad", "amdgpu: MES failed to respond to msg=REMOVE_QUEUE"),
    ("firmware-bad", "kfd kfd: amdgpu: skipped device 1002:744c, PCI rejects atomics 494<509"),
    ("gfx-target-missing", "RuntimeError: HIP error: invalid device function"),
    ("gfx-target-dropped", "  Platform Name:  AMD Accelerated Parallel Processing\nNumber of devices:       0"),
    ("gfx-target-dropped", 'msg="amdgpu is not supported (supported types:[gfx1030 gfx1100'),
    ("gfx-override-wrong", "Queue aborting with error : HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION: The agent attempted"),
    ("device-permissions", "Call returned HSA_STATUS_ERROR_OUT_OF_RESOURCES: The runtime failed to allocate"),
    ("device-permissions", 'level=ERROR msg="no access: open /dev/kfd: permission denied"'),
    ("device-permissions", "rocBLAS error: Could not initialize Tensile host: No devices found"),
    ("no-gpu", "ROCk module is NOT loaded, possibly no GPU devices"),
    ("driver-not-loaded", FATAL),
    ("dkms-build-failed", "modprobe: FATAL: Module amdgpu not found in directory /lib/modules/6.8.0-1-kvm"),
    ("dkms-build-failed", "modprobe: ERROR: could not insert 'amdgpu': Unknown symbol in module, or unknown parameter"),
    ("kernel-too-old", "RuntimeError: HIP error: invalid argument"),
    ("apt-distro-conflict", " rocm-hip-sdk : Depends: rocblas-dev (= 4.2) but 4.4 is to be installed"),
    ("gfx-target-missing", 'source=gpu.go:386 msg="no compatible GPUs were discovered"'),
    ("igpu-selected", "hip_global.cpp:114 : Module not initialized"),
    ("apt-source-broken", "E: Unable to locate package rocm-hip-sdk"),
    ("driver-not-loaded", "Unable to open /dev/kfd read-write: Invalid argument"),
    ("container-device-access", "Error: stat /dev/kfd: no such file or directory"),
    (
        "device-permissions",
        '/dev/kfd read-write: Keine Berechtigung\nbob is not member of "render" group',
    ),
    ("runtime-paths", "clang++: error: cannot find ROCm device library; provide its path via '--rocm-path'"),
    ("gfx-target-missing", "clang++: error: invalid target ID 'gfx1201'; format is a processor name"),
    ("torch-wrong-build", "RuntimeError: No CUDA GPUs are available"),
    ("path-missing", "bash: rocminfo: command not found"),
    ("runtime-paths", 'msg="amdgpu detected, but no compatible rocm library found.  Either install rocm v6"'),
]
# These have one cause, and working machines print them too.
DOUBTFUL = [
    ("platform-config", "pci 0000:03:00.0: BAR 0 [mem size 0x400000000 64bit pref]: can't assign; no space"),
    ("pcie-atomics", "amdgpu 0000:03:00.0: amdgpu: PCIE atomic ops is not supported"),
    ("dkms-build-failed", "$ dkms status\namdgpu/6.8.5-2009582.22.04: added"),
]
HARMLESS = [
    'msg="amdgpu is not supported (supported types:[gfx1100])" gpu_type=gfx1036\nmsg="amdgpu is supported" gpu=0',
    "libamdhip64.so.6 => /opt/rocm/lib/libamdhip64.so.6\nImportError: /srv/libfoo.so: undefined symbol: PyFoo",
    "dkms autoinstall on 6.8.0/x86_64 failed for nvidia(10)\nSetting up amdgpu-core (1:6.2)",
    "Error! Bad return status for module build on kernel: 6.8.0\n"
    "dpkg: error processing package nvidia-dkms-550 (--configure):",
    "Command line: BOOT_IMAGE=/vmlinuz ro modprobe.blacklist=nouveau\n[    0.100000] amdgpu: Topology: Add CPU node",
    "amdkcl: module verification failed: signature and/or required key missing - tainting kernel",
    "W: Possible missing firmware /lib/firmware/amdgpu/ip_discovery.bin for module amdgpu",
    'msg="ollama recommends running the driver" error="amdgpu version file missing: /sys/module/amdgpu/version"',
    "amdgpu 0000:03:00.0: Direct firmware load for amdgpu/gc_11_0_0_mes_2.bin failed with error -2",
    "[drm] try to fall back to amdgpu/gc_11_0_0_mes.bin",
    "kfd kfd: amdgpu: added device 1002:744c",
    "pci 0000:00:1c.0: BAR 14: no space for [mem size 0x00200000]",
    "ROCk module is loaded\nAble to open /dev/kfd read-write\nada is member of render group",
    "WSL environment detected.\n=====\nHSA System Attributes",
    "Number of devices:                 1",
    "Platform Name   Clover\nNumber of devices   0",
    "Error! Bad return status for module build on kernel: 6.8.0\n"
    "Consult /var/lib/dkms/nvidia/550/build/make.log for more.",
    "Error! Could not locate dkms.conf file.\nFile: /var/lib/dkms/v4l2loopback/0.12/source/dkms.conf does not exist.",
    "W: GPG error: https://packages.example stable InRelease: NO_PUBKEY 0123456789ABCDEF",
    " steam : Depends: libgl1:i386 but it is not installable",
    "./game: error while loading shared libraries: libSDL2.so.0: cannot open shared object file",
    "python: error while loading shared libraries: librocksdb.so.9: cannot open shared object file",
    "Lockdown: systemd: unsigned module loading is restricted; see man kernel_lockdown.7",
    "Kernel command line: BOOT_IMAGE=/vmlinuz ro quiet",
    "Hit:3 https://repo.radeon.com/rocm/apt/6.4 noble InRelease\nErr:4 https://ppa.example/x noble Release\n"
    "  404  Not Found",
    "Hit:3 https://repo.radeon.com/a noble InRelease\n"
    "E: The repository 'https://ppa.example/x y Release' does not have a Release file.",
]
