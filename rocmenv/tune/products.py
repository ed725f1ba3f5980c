"""Matrix products, as rocBLAS logs them and as its override file names them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

import msgspec

# The strides that each function hands to Tensile, or None where the caller gives them. An override line must state the
# same ones: the documented form without strides stands for 1, and so never matches rocblas_sgemm.
_STRIDES = {"gemm": 0, "gemm_ex": 1, "gemm_strided_batched": None, "gemm_strided_batched_ex": None}
_TYPES = ("f16_r", "bf16_r", "f32_r", "f64_r")
_LETTERS = {"f16_r": "h", "f32_r": "s", "f64_r": "d"}
_OPTION = re.compile(r"(?<!\S)--?([A-Za-z]\w*)(?: +(?!--?[A-Za-z])(\S+))?")
# Newer releases of the interface count Tensile's kernels downward from below this many reserved numbers.
_RESERVED_INDEXES = 10


class Product(msgspec.Struct, frozen=True, kw_only=True, order=True):
    """One way of calling rocBLAS. profiles/tune/tuner.cpp reads the fields in this order."""

    function: str
    input_type: str
    output_type: str
    compute_type: str
    transpose_a: str
    transpose_b: str
    m: int
    n: int
    k: int
    lda: int
    ldb: int
    ldc: int
    stride_a: int
    stride_b: int
    stride_c: int
    batch: int
    # 0, 1, -1, or 2 for any other value. rocBLAS tells no more apart when it chooses a kernel.
    alpha: int
    beta: int
    atomics: str

    @property
    def key(self) -> str:
        """The override line without its index. rocBLAS ignores the alpha there, so products may share a key."""
        sizes = (self.m, self.n, self.batch, self.k, 1, self.beta)
        layout = (self.lda, self.ldb, self.ldc, self.stride_a, self.stride_b, self.stride_c)
        types = (self.input_type, self.output_type, self.compute_type)
        return ",".join(map(str, (self.transpose_a, self.transpose_b, *sizes, *layout, *types)))

    def describe(self) -> str:
        name = _LETTERS.get(self.input_type, "") + self.function
        if self.function.endswith("_ex"):
            types = dict.fromkeys((self.input_type, self.output_type, self.compute_type))
            name = f"{self.function} {'/'.join(each.removesuffix('_r') for each in types)}"
        batch = f"{self.batch} of " if self.batch > 1 else ""
        return f"{name} {self.transpose_a}{self.transpose_b} {batch}{self.m}x{self.n}x{self.k}"


class Demand(msgspec.Struct, frozen=True):
    """The products that one override line would serve, the most used first, and how often they were called."""

    products: tuple[Product, ...]
    calls: int


class _UntunableError(Exception):
    pass


def read_log(lines: Mapping[str, int]) -> tuple[list[Demand], dict[str, int]]:
    """Returns what can be tuned, the most used first, and the number of calls for each kind of product that cannot.

    `lines` counts each line of rocBLAS's bench log.
    """
    calls: Counter[Product] = Counter()
    untunable: Counter[str] = Counter()
    for line, count in lines.items():
        options = dict(_OPTION.findall(line))
        if "gemm" not in options.get("f", ""):
            continue
        try:
            product = _product(options)
        except _UntunableError as reason:
            untunable[f"{options['f']} {reason}"] += count
        except (KeyError, ValueError):
            untunable[f"{options['f']} in a form of the log that is not understood"] += count
        else:
            # rocBLAS runs no kernel of Tensile's for these.
            if product.alpha and min(product.m, product.n, product.k, product.batch) > 0:
                calls[product] += count
    by_key = defaultdict(list)
    for product, _ in calls.most_common():
        by_key[product.key].append(product)
    demands = [Demand(tuple(alike), sum(calls[each] for each in alike)) for alike in by_key.values()]
    return sorted(demands, key=_rank), dict(untunable.most_common())


def file_index(index: int) -> int:
    """The number by which the override file names the kernel that rocBLAS's interface lists as `index`."""
    return index if index > 0 else -index - _RESERVED_INDEXES


def override_text(indexes: Mapping[str, int]) -> str:
    """The override file that gives each product's key its kernel."""
    return "".join(f"{key},{index}\n" for key, index in indexes.items())


def _rank(demand: Demand) -> tuple[int, int, Product]:
    first = demand.products[0]
    return -demand.calls, -first.m * first.n * first.k * first.batch, first


def _product(options: Mapping[str, str]) -> Product:
    function = options["f"]
    if function not in _STRIDES:
        raise _UntunableError("on arrays of pointers" if "gemm_batched" in function else "of any kind")
    names = ("a_type", "c_type", "compute_type") if function.endswith("_ex") else ("r", "r", "r")
    types = [options[name] for name in names]
    if others := [each for each in types if each not in _TYPES]:
        raise _UntunableError(f"of type {others[0]}")
    if int(options.get("algo", 0)) and int(options.get("solution_index", 0)):
        raise _UntunableError("with a kernel that the program names itself")
    if options.get("flags", "0") not in ("0", "none"):
        raise _UntunableError("with flags")
    fixed = _STRIDES[function]
    strides = [int(options[f"stride_{each}"]) if fixed is None else fixed for each in "abc"]
    product = Product(
        function=function,
        input_type=types[0],
        output_type=types[1],
        compute_type=types[2],
        transpose_a="N" if options["transposeA"] == "N" else "T",
        transpose_b="N" if options["transposeB"] == "N" else "T",
        m=int(options["m"]),
        n=int(options["n"]),
        k=int(options["k"]),
        lda=int(options["lda"]),
        ldb=int(options["ldb"]),
        ldc=int(options["ldc"]),
        stride_a=strides[0],
        stride_b=strides[1],
        stride_c=strides[2],
        batch=int(options.get("batch_count", 1)),
        alpha=_category(options["alpha"]),
        beta=_category(options["beta"]),
        atomics=next((mode for mode in ("allowed", "not_allowed") if f"atomics_{mode}" in options), "default"),
    )
    pairs = (("a_type", "b_type"), ("c_type", "d_type"), ("ldc", "ldd"), ("stride_c", "stride_d"))
    if any(second in options and options[first] != options[second] for first, second in pairs):
        raise _UntunableError("with A unlike B in type, or D unlike C")
    if not _is_sound(product):
        raise _UntunableError("with sizes or strides out of range")
    return product


def _is_sound(product: Product) -> bool:
    """Whether the tuner can lay the matrices out. rocBLAS logs a call before it checks the arguments."""
    rows_a = product.m if product.transpose_a == "N" else product.k
    rows_b = product.k if product.transpose_b == "N" else product.n
    fits = product.lda >= rows_a and product.ldb >= rows_b and product.ldc >= product.m
    small = max(product.m, product.n, product.k, product.lda, product.ldb, product.ldc, product.batch) < 1 << 31
    apart = product.batch <= 1 or product.stride_c >= product.m
    return fits and small and apart and min(product.stride_a, product.stride_b, product.stride_c) >= 0


def _category(text: str) -> int:
    value = float(text)
    return int(value) if value in (0, 1, -1) else 2
