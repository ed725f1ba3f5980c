# Kinds of messages and their causes, the likeliest first. The causes are model-labelled from public reports.
# The kernel's wordings are those of Linux 5.10 to 7.3. docs/troubleshooting.md explains the notation.
messages:
  # DKMS and dpkg
  dkms-conf-gone:
    says: [Could not locate dkms.conf file, "/var/lib/dkms/amdgpu/*/source/dkms.conf does not exist"]
    near: [amdgpu]
    causes: [dkms-stale-tree]
  dkms-conf-gone-bare:
    says: [Could not locate dkms.conf file]
    not_near: [/var/lib/dkms/]
    causes: [dkms-stale-tree]
  dkms-build:
    says: [Bad return status for module build on kernel]
    causes: [dkms-build-failed]
    unless: [dkms-other-module]
  dkms-other-module:
    says: ["Consult /var/lib/dkms/*/build/make.log", "error processing package *-dkms(-#|) (--configure)"]
    not_near: [/var/lib/dkms/amdgpu, amdgpu-dkms]
  dkms-amdgpu-failed:
    says:
      - "Consult /var/lib/dkms/amdgpu/*/build/make.log"
      - "autoinstall on * failed for *amdgpu(#)"
      - error processing package amdgpu-dkms
      # dpkg translates all the rest of that line.
      - "amdgpu-dkms (--configure):"
      - amdgpu-dkms package post-installation script subprocess returned error
      - "Errors were encountered while processing: *amdgpu-dkms"
      - Cannot create report * amdgpu-dkms
    causes: [dkms-build-failed]
    unless: [dkms-conf-gone]
  dkms-no-headers:
    says: ["Your kernel headers for kernel * cannot be found", kernel headers for this kernel does not seem to be installed]
    near: [amdgpu]
    causes: [dkms-build-failed]
  dkms-never-built:
    says: ["amdgpu/#: added"]
    near: [dkms]
    not_near: [": installed"]
    doubtful: true
    causes: [dkms-build-failed]
  dkms-installer-warning:
    says: [amdgpu dkms failed for running kernel]
    causes: [dkms-build-failed]
    unless: [dkms-conf-gone]
  dkms-compiler-error:
    says: ["error: implicit declaration of function", "error: too (few|many) arguments to function",
      "error: passing argument", from incompatible pointer type, has no member named, "error: conflicting types for"]
    near: [amd/amdgpu/, amd/amdkcl/, amd/amdkfd/, amd/display/, amd/backport/, /var/lib/dkms/amdgpu/]
    causes: [dkms-build-failed]
  dpkg-interrupted:
    says: ["dpkg was interrupted, you must manually run"]
    causes: [dpkg-unfinished]

  # apt
  amd-key:
    says: ["EXPKEYSIG (9386B48A1A693C5C|0701EAC4D5E02107)", "NO_PUBKEY (9386B48A1A693C5C|0701EAC4D5E02107)",
      "BADSIG (9386B48A1A693C5C|0701EAC4D5E02107)", "Missing key *(9386B48A1A693C5C|0701EAC4D5E02107)",
      "Signing key on *(9386B48A1A693C5C|0701EAC4D5E02107) is (not bound|bad)"]
    causes: [apt-source-broken]
  amd-key-unnamed:
    says: ["GPG error: http*repo.(radeon|amd).com", "OpenPGP signature verification failed: http*repo.(radeon|amd).com",
      "The repository http*repo.(radeon|amd).com* is not signed",
      "repo.(radeon|amd).com* InRelease The following signatures (were invalid|couldn't be verified)"]
    causes: [apt-source-broken]
  amd-address:
    says:
      - "The repository http*repo.(radeon|amd).com* Release (does not have|no longer has) a Release file"
      - "repo.radeon.com/* Release (does not have|no longer has) a Release file"
      - "repo.(radeon|amd).com/* Release 404 Not Found"
      - "Failed to fetch http*repo.(radeon|amd).com* 404 Not Found"
    causes: [apt-source-broken]
  source-twice:
    says: ["Conflicting values set for option Signed-By regarding source http*repo.(radeon|amd).com"]
    causes: [apt-source-duplicate]
  source-repeated:
    says: ["is configured multiple times in /etc/apt/sources.list.d/(rocm|amdgpu|amdrocm)"]
    causes: [apt-source-duplicate]
  outranked:
    says: ["(rocminfo|hipcc|rocm-cmake|rocm-device-libs|rocm-smi|rocm-opencl-icd) (= *) but * is (to be|) installed"]
    causes: [apt-distro-conflict]
  outranked-other:
    says: ["but * is to be installed"]
    near: [rocm-hip, rocm-dev, rocm-utils, rocm-opencl, rocm-language, hip-runtime-amd, "rocm : Depends"]
    unless: [outranked]
    causes: [apt-distro-conflict, os-release-unsupported, apt-source-duplicate]
  not-installable:
    says: ["but (it is|is) not installable"]
    near: [rocm, hipsolver, hipblas, hip-runtime, rocblas, rocsolver, rocgdb, amdgpu, openmp-extras, miopen, mivisionx,
      rocprofiler, hsa-rocr]
    causes: [os-release-unsupported]
  not-offered:
    says: ["Unable to locate package (rocm|amdrocm|amdgpu-dkms|amdgpu-install|hip-runtime)"]
    causes: [apt-source-broken, os-release-unsupported]
  same-files:
    says: ["trying to overwrite /opt/rocm*which is also in package"]
    causes: [mixed-rocm-versions]
  installer-os:
    says: ["Unsupported OS: /etc/os-release ID"]
    causes: [os-release-unsupported]
  other-systems-library:
    says: ["error while loading shared libraries: (libxml2|libtinfo|libncurses|libpython)",
      "libxml2.so.2: cannot open shared object file"]
    near: [lld, rocm, hipcc, amdgcn, rocgdb]
    causes: [os-release-unsupported]
  other-systems-libc:
    says: ["version (GLIBC|GLIBCXX|CXXABI)_# not found (required by /opt/rocm"]
    causes: [os-release-unsupported]

  # The kernel
  nomodeset:
    says: [nomodeset detected in kernel parameters, VGACON disables amdgpu kernel modesetting,
      You have booted with the nomodeset parameter, "Booted with the nomodeset parameter", Module amdgpu is blacklisted,
      "Module amdgpu is deny-listed"]
    causes: [driver-load-blocked]
  blocked-on-command-line:
    says: ["Command line: *(nomodeset|amdgpu.modeset=0|blacklist=amdgpu)"]
    causes: [driver-load-blocked]
  key-rejected:
    says: ["could not insert (amdgpu|amdkcl|amdttm|amdsched|amdxcp): (Key was rejected by service|Required key not available)",
      "Failed to insert module amdgpu: (Key was rejected by service|Required key not available)",
      "amdgpu.ko*(Key was rejected by service|Required key not available)"]
    causes: [secure-boot]
  unsigned-module:
    says: [Loading of unsigned module is rejected, Loading of module with unavailable key is rejected,
      unsigned module loading is restricted]
    near: [amdgpu, amdkcl]
    causes: [secure-boot]
  some-unsigned-module:
    says: [Loading of unsigned module is rejected, Loading of module with unavailable key is rejected]
    doubtful: true
    causes: [secure-boot]
  module-not-found:
    says: [Module amdgpu not found in directory]
    causes: [dkms-build-failed, kernel-lacks-driver, driver-not-loaded]
  module-unfit:
    says: ["could not insert amdgpu: (Unknown symbol|Exec format error)", "amdgpu: (Unknown symbol|disagrees about version of symbol)"]
    causes: [dkms-build-failed, dkms-driver-unsuitable]
  chip-unknown:
    says: [kfd not supported on this ASIC, not supported in kfd, This hardware requires experimental hardware support,
      "Failed to add * ip block(*_HWIP:0x"]
    causes: [kernel-too-old]
  old-interface:
    says: ["invalid argument*(hipMemGetInfo|mem_get_info|get_device_memory)",
      "(hipMemGetInfo|mem_get_info)*invalid argument"]
    causes: [kernel-too-old]
  invalid-argument:
    says: ["HIP error: invalid argument"]
    unless: [old-interface]
    causes: [kernel-too-old, mixed-rocm-versions]
  firmware-load:
    says: ["Direct firmware load for amdgpu/*.bin failed with error -2", "firmware: failed to load amdgpu/*.bin (-2)",
      "Direct firmware load for amdgpu/*.bin.(zst|xz) failed with error -2", "Failed to load firmware amdgpu/*.bin"]
    together_with: [init-failed]
    causes: [firmware-missing]
  no-firmware-at-all:
    says: [amdgpu requires firmware installed]
    causes: [firmware-missing]
  init-failed:
    says: [Fatal error during GPU init, "early_init of IP block * failed", "sw_init of IP block * failed",
      amdgpu_device_ip_init failed, "amdgpu: probe of * failed with error", probe with driver amdgpu failed with error,
      "amdgpu_discovery_init failed", "device *:* NOT added due to errors"]
    unless: [firmware-load, no-firmware-at-all, chip-unknown, probe-no-memory, no-bar, atomics-firmware, atomics-board]
    causes: [driver-not-loaded, firmware-missing, kernel-too-old, platform-config, firmware-bad]
  atomics-firmware:
    says: ["PCI rejects atomics #<(1|2|3|4|5|6|7|8|9)"]
    causes: [firmware-bad, pcie-atomics]
  atomics-board:
    says: [PCI rejects atomics]
    unless: [atomics-firmware]
    causes: [pcie-atomics]
  # Cards from Vega on run most programs without them.
  atomics-absent:
    says: [PCIE atomic ops is not supported]
    doubtful: true
    unless: [atomics-firmware]
    causes: [pcie-atomics]
  atomics-hostcall:
    says: [Pcie atomics not enabled hostcall not supported, the operation cannot be performed in the present state]
    near: [hip, rocm, hostcall]
    causes: [pcie-atomics]
  probe-no-memory:
    says: ["amdgpu: probe of * failed with error -12", probe with driver amdgpu failed with error -12]
    causes: [platform-config]
  # Many boards print this of a bridge or a spare BAR at every boot, and work.
  no-bar:
    says: ["BAR #: no space for [mem", "BAR # [mem *]: can't assign; no space", "BAR #: failed to assign [mem"]
    together_with: [init-failed]
    causes: [platform-config]
  # These are the BARs that a GPU has. The driver also fails to grow one, and goes on with the size it had.
  no-bar-for-a-card:
    says: ["BAR (0|2|7): no space for [mem", "BAR (0|2) [mem *]: can't assign; no space"]
    doubtful: true
    causes: [platform-config]
  iommu:
    says: [Missing "iommu=pt", "amdgpu*AMD-Vi: Event logged [IO_PAGE_FAULT",
      SME is not compatible with RAVEN]
    causes: [platform-config]
  page-fault:
    says: [Memory access fault by GPU, "gfxhub(0|1|)] (retry|no-retry|) page fault", GCVM_L2_PROTECTION_FAULT_STATUS,
      HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION, HSA_STATUS_ERROR_MEMORY_FAULT]
    causes: [firmware-bad, dkms-driver-unsuitable, gfx-override-wrong, kernel-too-old, kernel-regression]
  null-fault:
    says: ["on address (nil)(may not be exact address|). Reason: Unknown"]
    causes: [gfx-override-wrong]
  foreign-instruction:
    says: [HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION, HSA_STATUS_ERROR_INVALID_ISA, Illegal opcode in command stream]
    causes: [gfx-override-wrong, gfx-target-missing]
  wrong-products:
    says: [wrong results from rocBLAS products]
    causes: [faulty-kernels, gfx-override-wrong, gfx-target-missing, pcie-atomics, known-fault]
  hang:
    says: [MES failed to respond to msg, failed to remove hardware queue from MES, MES might be in unrecoverable state,
      qcm fence wait loop timeout expired, "ring * timeout, signaled seq", "HW Exception by GPU node*GPU Hang"]
    causes: [firmware-bad, kernel-regression, kernel-too-old, dkms-driver-unsuitable, gfx-override-wrong, known-fault]
  out-of-memory:
    says: [HIP out of memory, hipErrorOutOfMemory, "(ROCm|HIP) error: out of memory",
      "SVM mapping failed, exceeds resident system memory limit", "failed to allocate ROCm# buffer"]
    causes: [gpu-memory]

  # rocminfo, the runtime and clinfo
  rock-not-loaded:
    says: [ROCk module is NOT (loaded|live), "Driver not initialized (amdgpu not found in modules)",
      "Unable to open /dev/kfd read-write: No such file or directory"]
    causes: [driver-not-loaded, driver-load-blocked, dkms-build-failed, secure-boot, wsl-runtime, container-device-access,
      firmware-missing, kernel-too-old, kernel-lacks-driver, no-gpu]
  kfd-denied:
    says: ["/dev/kfd (read-write|): (Permission denied|Operation not permitted)",
      "Permission denied: /dev/(kfd|dri/renderD)", "/dev/dri/renderD#: Permission denied",
      "amdgpu devices detected but permission problems", "is not member of (render|video) group"]
    causes: [device-permissions, container-device-access]
  kfd-refused:
    says: ["Unable to open /dev/kfd read-write: (Invalid argument|Bad address|No such device|Resource temporarily)"]
    causes: [driver-not-loaded, kernel-too-old, pcie-atomics, firmware-missing]
  kfd-not-on-host:
    says: ["Error: stat /dev/kfd: no such file or directory"]
    causes: [container-device-access, driver-not-loaded, wsl-runtime]
  container-group:
    says: [member of nogroup, "Unable to find group (render|video)",
      "error gathering device information while adding custom device /dev/(kfd|dri)"]
    causes: [container-device-access]
  out-of-resources:
    says: [HSA_STATUS_ERROR_OUT_OF_RESOURCES]
    causes: [device-permissions, gfx-override-wrong, gfx-target-dropped, dkms-driver-unsuitable, wsl-runtime]
  wsl-failure:
    says: ["WSL environment detected.*(hsa api call failure|hsa_init Failed|HSA_STATUS_ERROR|No WDDM adapters)",
      "ROCR: unsupported GPU"]
    causes: [wsl-runtime]
  old-doorbell:
    says: [deprecated doorbell type]
    causes: [gfx-target-dropped]
  no-opencl-device:
    says: ["Number of devices: 0"]
    not_near: [Clover, rusticl, NVIDIA CUDA, Intel(R) OpenCL]
    causes: [gfx-target-dropped, device-permissions, pcie-atomics, driver-not-loaded]
  no-device:
    says: [no ROCm-capable device is detected, No HIP GPUs are available, hipErrorNoDevice,
      "Could not initialize Tensile host: No devices found"]
    causes: [device-permissions, container-device-access, driver-not-loaded, gpus-hidden, gfx-target-dropped,
      gfx-override-wrong, wsl-runtime]
  override-invalid:
    says: ["HSA_OVERRIDE_GFX_VERSION * is invalid", Invalid HSA_OVERRIDE_GFX_VERSION]
    causes: [gfx-override-wrong]
  two-isas:
    says: ["ISAs but can only support a single ISA"]
    causes: [mixed-rocm-versions]
  undefined-symbol:
    says: ["undefined symbol: (hsa_|hsaKmt|hip|__hip|amd_comgr|rocblas_|rsmi_|amdsmi_|roctracer)",
      "(libamdhip64|libhsa-runtime64|libamd_comgr|librocblas|libhipblas|libMIOpen).so(#|): undefined symbol",
      "error: /opt/rocm*: undefined symbol", "libtorch_hip.so: undefined symbol",
      "(libamdhip64|libhsa-runtime64).so*version (hip_|ROCR_)# not found"]
    causes: [mixed-rocm-versions]
  library-not-found:
    says:
      - "error while loading shared libraries: lib(amdhip64|hip|hsa|amd_comgr|MIOpen|rccl)"
      - "error while loading shared libraries: libroc(blas|solver|sparse|fft|rand|tx|tracer|profiler|m_smi|m-core)"
      - "lib(amdhip64|hsa-runtime64|amd_comgr|MIOpen|rccl).so(#|): cannot open shared object file"
      - "libhip(blas|blaslt|sparse|solver|fft|rand|rtc).so(#|): cannot open shared object file"
      - "libroc(blas|sparse|solver|fft|rand|tx64|tracer64|m_smi64).so(#|): cannot open shared object file"
      - "lib(amdhip64|hsa-runtime64|hipblas|rocblas).so(#|) => not found"
    causes: [runtime-paths]
  no-device-library:
    says: [cannot find ROCm device library]
    not_near: [device library for gfx]
    causes: [runtime-paths, mixed-rocm-versions]
  command-not-found:
    says: ["(rocminfo|hipcc|hipconfig|rocm-smi|amd-smi): (command|) not found",
      "(command not found|Unknown command): (rocminfo|hipcc|hipconfig|rocm-smi|amd-smi)"]
    causes: [path-missing, not-installed]

  # Libraries, compilers and programs
  no-tensile-file:
    says: ["TensileLibrary*for GPU arch : {target}", "TensileLibrary_lazy_{target}.dat: No such file or directory",
      "No paths matched*{target}*co. Make sure that ROCBLAS_TENSILE_LIBPATH"]
    causes: [gfx-target-missing]
  no-tensile-file-untold:
    says: ["rocBLAS error: Cannot read *TensileLibrary", "rocBLAS warning: No paths matched"]
    unless: [no-tensile-file]
    causes: [gfx-target-missing]
  ollama-unsupported:
    says: ["amdgpu is not supported*gpu_type={target}", "amdgpu too old {target}"]
    unless: [ollama-skips-integrated]
    causes: [gfx-target-missing]
  ollama-unsupported-untold:
    says: ["amdgpu is not supported (supported types"]
    unless: [ollama-unsupported]
    causes: [gfx-target-dropped, gfx-target-missing]
  # Ollama passes over an integrated GPU in the same words, and works on the card beside it.
  ollama-skips-integrated:
    says: [amdgpu is supported]
    near: [gpu_type=gfx902, gpu_type=gfx90c, gpu_type=gfx1035, gpu_type=gfx1036, gpu_type=gfx1103]
  ollama-no-library:
    says: ["amdgpu detected, but no compatible rocm library found", "unable to verify rocm library"]
    causes: [runtime-paths, not-installed]
  ollama-no-gpu:
    says: [no compatible amdgpu devices detected, no compatible GPUs were discovered]
    causes: [gfx-target-missing, gfx-target-dropped, device-permissions, driver-not-loaded, container-device-access]
  no-code:
    says: [invalid device function, hipErrorInvalidDeviceFunction, hipErrorNoBinaryForGpu,
      "(HIP|ROCm) error: (no kernel image is available|invalid kernel file|device kernel image is invalid)",
      "(HIP|ROCm) error: shared object initialization failed", Unable to find code object for all current devices]
    causes: [gfx-target-missing, igpu-selected, runtime-paths, gfx-override-wrong, gfx-target-dropped]
  target-unknown-to-compiler:
    says: ["error: invalid target ID gfx", "cannot find ROCm device library for gfx"]
    causes: [gfx-target-missing, runtime-paths]
  module-not-initialized:
    says: [Module not initialized]
    near: [hip, rocblas]
    causes: [igpu-selected, gfx-target-missing]
  no-cxx-headers:
    says: ["cmath file not found", "fatal error: (cstdlib|cstdint|cstddef|cstdio|iostream|string|bits/c++config.h) file not found",
      "fatal error: (algorithm|new|limits|memory|vector|type_traits|utility) file not found",
      "Could not find standard C++ header", "unable to find library -lstdc++", "cannot find -lstdc++"]
    causes: [cxx-headers-missing]
  nvcc-for-hip:
    says: ["nvcc fatal: Unknown option --(offload-arch|amdgpu-target)", "nvcc fatal: Don't know what to do with *.hip"]
    causes: [hipcc-for-nvidia]
  # From python/ray/_private/accelerators/amd_gpu.py in https://github.com/ray-project/ray.
  ray-visible-devices:
    says: [Please use HIP_VISIBLE_DEVICES instead of ROCR_VISIBLE_DEVICES]
    causes: [hip-visible-devices-unset]
  torch-for-cuda:
    says: [Found no NVIDIA driver on your system, Torch not compiled with CUDA enabled]
    causes: [torch-wrong-build]
  # Older ROCm builds print the same.
  torch-no-cuda-gpu:
    says: [No CUDA GPUs are available]
    causes: [torch-wrong-build, device-permissions, gpus-hidden]
  mesa-llvm:
    says: [Cannot find target for triple amdgcn, "MESA-LOADER: failed to open *: /opt/amdgpu",
      "/opt/amdgpu/lib*undefined symbol"]
    causes: [desktop-graphics-stack]
