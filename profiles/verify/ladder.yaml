# What `rocmenv verify` looks for in an environment, and what it builds and runs there.
# Sources: the libraries of Debian's ROCm 5.2 to 7.2, and for AMD's trees https://github.com/ROCm/TheRock at 89553ce.

# Under an environment's prefix. AMD's trees use the first and Debian's packages the second.
library_directories: [lib, lib/x86_64-linux-gnu]
compiler: hipcc
lister: rocminfo
# Runtimes before this one do not load code for a generic target such as gfx10-3-generic.
generic_since: "6"

# `needed_from`: the smallest use case that must have it.
# `code`: "needed" if a card is not served without its code. "optional" where programs do without it, or where it is
#   built for fewer cards than the release serves. Left out for a library that holds no GPU code.
# `kernels`: loose kernel files under a folder beside the library, or under the one that `variable` names.
#   A card needs one file of each group. A name that holds no target counts for every card.
libraries:
  libamdhip64: {needed_from: runtime}
  libhsa-runtime64: {needed_from: runtime}
  libhsakmt: {}
  libamd_comgr: {}
  libhiprtc: {}
  librocblas:
    needed_from: math
    code: needed
    kernels:
      folder: rocblas
      variable: ROCBLAS_TENSILE_LIBPATH
      groups: &tensile
        kernel files: ["Kernels.so-*"]
        index: [TensileLibrary.dat, TensileLibrary.yaml, "TensileLibrary_lazy_*", "TensileLibrary_gfx*"]
  libhipblas: {}
  librocsolver: {code: needed}
  libhipsolver: {}
  librocsparse: {code: needed}
  libhipsparse: {}
  librocrand: {code: needed}
  libhiprand: {}
  librocfft: {code: needed}
  libhipfft: {}
  libhipblaslt:
    code: optional
    kernels: {folder: hipblaslt, variable: HIPBLASLT_TENSILE_LIBPATH, groups: *tensile}
  librccl: {code: optional}
  libMIOpen: {code: optional}

# Each is a rung. It is run on every card for every size, and compares with the CPU; probe.h says how it answers.
# A probe with `parts` compares each of them at every size.
# The first also serves to try the compiler.
probes:
  kernel:
    title: a kernel
    source: kernel.hip
    sizes: [1024]
  # On gfx803, products up to 8 wide and from 768 wide have been wrong while those in between were right.
  products:
    title: rocBLAS products
    source: products.hip
    library: librocblas
    flags: ["-I{prefix}/include", "-L{prefix}/lib", -lrocblas]
    sizes: [8, 1024]
    parts: [sgemm, dgemm]
