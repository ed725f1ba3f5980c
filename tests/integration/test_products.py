"""gfx803 with ROCm 6: the real rocBLAS multiplies rightly in rocmenv's environments, and wrongly without their help."""

import json

import pytest

from tests.lab import images
from tests.lab.host import SOURCE
from tests.lab.journey import PROGRAMS
from tests.lab.layers import DEBIAN_13_PODMAN
from tests.lab.released import install_released
from tests.lab.runtimes import FORKY_ROCM, verdict
from tests.lab.simulated.cards import plug

VARIABLE = "ROCBLAS_TENSILE_LIBPATH"
PACKAGED = "echo /usr/lib/*/rocblas/*/library"
RUN = "rocmenv run --env external-usr --"
BUILD = f"hipcc --offload-arch=gfx803 {SOURCE}/profiles/verify/products.hip -lrocblas -o /root/products"
FORKY_GGML = FORKY_ROCM.derive("ggml", "libggml-dev", "libggml0-backend-hip")


def wrong_products(host, launcher, *sizes):
    """The routines and sizes at which any value differs from the CPU's."""
    printed = host.run(f"{launcher} /root/products 0000:03 0 {' '.join(map(str, sizes))}").stdout
    rows = [line.split() for line in printed.splitlines() if line.startswith("compared ")]
    assert len(rows) == 2 * len(sizes), printed
    return {(part, int(size)) for _, size, wrong, _, part in rows if int(wrong)}


@pytest.fixture(scope="module")
def host(module_lab):
    host = module_lab(FORKY_ROCM)
    plug(host, "gfx803")
    host.run(BUILD)
    return host


def test_the_smallest_faulty_size_is_right_only_through_rocmenv(host):
    assert wrong_products(host, RUN, 8, 640) == set()
    assert ("sgemm", 640) in wrong_products(host, "", 640)


@pytest.mark.exhaustive
def test_sgemm_and_dgemm_at_many_sizes(host):
    sizes = (1, 4, 33, 64, 128, 256, 512, 768, 1000, 1024)
    assert wrong_products(host, RUN, *sizes) == set()
    assert wrong_products(host, "", *sizes) == {("sgemm", 768), ("sgemm", 1000), ("sgemm", 1024)}


def test_the_doctor_names_the_kernels_that_other_programs_meet(host):
    findings = json.loads(host.run("rocmenv doctor --json", check=False).stdout)["findings"]
    assert [each["severity"] for each in findings if each["id"] == "faulty-kernels"] == ["warning"]


@pytest.mark.exhaustive
def test_llama_cpps_fp32_product(lab):
    host = lab(FORKY_GGML)
    cards = plug(host, "gfx803")
    host.run(f"gcc -O2 {PROGRAMS}/ggml_product.c -lggml -lggml-base -o /root/product")
    product = "/root/product 1024 1024 512"
    assert int(host.run(f"{RUN} {product}").stdout) == 0
    assert any(name.startswith("Cijk_") for name in cards.activity().kernels)
    assert int(host.run(product).stdout) > 1024 * 512 // 2


@pytest.mark.exhaustive
@pytest.mark.parametrize(("package", "home"), [("lmod", "lmod/lmod"), ("environment-modules", "modules")])
def test_a_modulefile_hides_the_faulty_kernels_until_it_is_unloaded(lab, package, home):
    host = lab(FORKY_ROCM)
    host.install(package)
    host.run("rocmenv install --gpu gfx803 --rocm forky --kind system --name old --no-host --yes")
    script = f"""
        . /usr/share/{home}/init/bash; module use /etc/rocmenv/modulefiles
        module load rocmenv/old; readlink ${VARIABLE}/*Type_SS_Contraction_l_Ailk_Bljk_Cijk_Dijk_gfx803.dat
        module unload rocmenv/old; echo "[${VARIABLE}]"
        export {VARIABLE}=/other/kernels/1; module load rocmenv/old; test -d "${VARIABLE}" && echo replaced
        module unload rocmenv/old; export {VARIABLE}=/mine; module load rocmenv/old; echo "${VARIABLE}"
    """
    linked, *rest = host.run(["bash", "-c", script]).stdout.split()
    assert (linked.endswith("_fallback.dat"), rest) == (True, ["[]", "replaced", "/mine"])


@pytest.mark.exhaustive
def test_a_container_that_the_release_built_is_mended_with_no_rebuild_and_so_are_its_exports(lab):
    host = lab(DEBIAN_13_PODMAN)
    host.run(f"{install_released(host)} install --gpu gfx803 --rocm forky --container --name old --no-host --yes")
    built = images.image_names(host, user="root")
    plug(host, "gfx803")
    assert {rung["status"] for rung in verdict(host)["rungs"]} == {"passed"}
    control = verdict(host, env={VARIABLE: images.inside(host, PACKAGED, user="root").stdout.strip()})
    assert [rung["id"] for rung in control["rungs"] if rung["status"] != "passed"] == ["products"]
    assert images.image_names(host, user="root") == built

    host.run(f"rocmenv run --volume {SOURCE} -- {BUILD}")
    host.run("rocmenv export old /var/tmp/old.tar --format oci; rocmenv export old /root/recipe --format directory")
    image = host.run("podman pull --quiet oci-archive:/var/tmp/old.tar").stdout.split()[-1]
    options = "--rm --network=host --ulimit=nofile=4096 --ulimit=nproc=4096 --device=/dev/kfd --device=/dev/dri"
    podman = f"podman run {options} --volume=/root:/root"
    assert wrong_products(host, f"{podman} {image}", 640) == set()

    (plain,) = (name for name in built if "/forky:" in name)
    assert ("sgemm", 640) in wrong_products(host, f"{podman} {plain}", 640)
    containerfile = host.read("/root/recipe/Containerfile").splitlines()
    (setting,) = (line.removeprefix("ENV ") for line in containerfile if VARIABLE in line)
    step = containerfile[containerfile.index("RUN sh /usr/share/rocmenv/recipe/build.sh") + 1].removeprefix("RUN ")
    recipe = "--volume=/root/recipe/recipe:/usr/share/rocmenv/recipe"
    assert wrong_products(host, f"""{podman} {recipe} --env={setting} {plain} sh -ec '{step}; "$@"' sh""", 640) == set()
