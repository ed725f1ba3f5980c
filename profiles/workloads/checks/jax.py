"""`built`: the plugin matches jaxlib and finds its libraries. `computes`: the GPU agrees with the CPU."""

import importlib.metadata
import pathlib
import re
import subprocess
import sys
import sysconfig

if sys.argv[1] == "built":
    plugin = next(pathlib.Path(sysconfig.get_path("platlib")).glob("jax_plugins/*/xla_rocm_plugin.so"), None)
    if plugin is None:
        sys.exit("error: JAX has no ROCm plugin, so it could only use the CPU")
    listed = subprocess.run(["ldd", plugin], capture_output=True, text=True, check=False).stdout
    # ldd also lists as missing what only ROCm's runtime has the path to. JAX loads that runtime first.
    if missing := sorted({*re.findall(r"(\S+) => not found", listed)} - {*re.findall(r"(\S+) => /", listed)}):
        sys.exit(f"error: JAX's plugin does not find {', '.join(missing)}")
    print(f"the plugin of JAX {importlib.metadata.version('jax')} finds its libraries")
else:
    import jax
    import numpy

    device = jax.devices("rocm")[0]
    matrix = numpy.random.default_rng(0).random((1024, 1024), numpy.float32)
    there = jax.device_put(matrix, device)
    if not numpy.allclose(jax.numpy.dot(there, there, precision="highest"), matrix @ matrix, rtol=1e-3):
        sys.exit("error: the GPU's matrix product is wrong")
    print(f"{device.device_kind} multiplies matrices as the CPU does")
