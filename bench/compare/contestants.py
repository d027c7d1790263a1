"""Who takes part in the comparison, and how each one's process is set up."""

from dataclasses import dataclass

TENON, PLAIN, TORCH_COMPILE, LOOP = "Tenon", "Tenon's plain calls", "torch.compile", "a C loop"
BOUND, CLONE = "its bound", "a clone"
# Their times are reported, but a row's speed is beside them only where a target says so.
NOT_PEERS = (TENON, PLAIN, TORCH_COMPILE, LOOP, CLONE)


@dataclass(frozen=True)
class Contestant:
    title: str
    library: str  # a Python module, or with `native` one of bench/native
    native: bool = False
    arrays: str = ""  # the Python module whose arrays it is given, if not its own
    device: str = "cpu"
    with_torch: bool = False  # it needs the Python that has PyTorch
    openblas: bool = False  # it computes with an OpenBLAS, which then gets all the threads
    pinned: bool = True  # off for one with more threads than CPUs, which pinning would crowd
    pools: bool = False  # it has several pools of threads, each of which the main thread joins
    libraries: str = ""  # its TENON_LIBRARIES
    version_of: str = ""  # what its version is listed as, if it is the one to give it


CONTESTANTS = {
    "tenon": Contestant(TENON, "tenon", version_of="Tenon"),
    "tenon_with_lapack": Contestant(TENON, "tenon", openblas=True, pools=True),
    "tenon_without_lapack": Contestant(TENON, "tenon", libraries="lapack="),
    "tenon_plain": Contestant(PLAIN, "tenon"),
    "tenon_c": Contestant(TENON, "tenon_c", native=True),
    "tenon_linalg": Contestant(TENON, "tenon_linalg", native=True),
    "tenon_opencl": Contestant(TENON, "tenon", device="opencl"),
    "tenon_on_numpy": Contestant(TENON, "tenon", arrays="numpy"),
    "tenon_on_torch": Contestant(TENON, "tenon", arrays="torch", with_torch=True),
    "numpy": Contestant("NumPy", "numpy", openblas=True, version_of="NumPy"),
    "numpy_masked": Contestant("NumPy with a mask", "numpy"),
    "scipy": Contestant("SciPy", "scipy", arrays="numpy", pinned=False, version_of="SciPy"),
    "torch": Contestant("PyTorch", "torch", with_torch=True, version_of="PyTorch"),
    "torch_fused": Contestant("PyTorch's fused Adam", "torch", with_torch=True),
    "torch_compile": Contestant(TORCH_COMPILE, "torch", with_torch=True),
    "jax": Contestant("jax.jit", "jax", pinned=False, version_of="JAX"),
    "numexpr": Contestant("numexpr", "numexpr", arrays="numpy", pinned=False, version_of="numexpr"),
    "eigen": Contestant("Eigen Tensor", "eigen", native=True, version_of="Eigen"),
    "eigen_array": Contestant("Eigen Array", "eigen_core", native=True),
    "eigen_matrix": Contestant("Eigen Matrix", "eigen_core", native=True),
    "eigen_linalg": Contestant("Eigen Matrix", "eigen_linalg", native=True),
    "openblas": Contestant("OpenBLAS", "blas", native=True, openblas=True),
    "mkl": Contestant("MKL", "blas", native=True, with_torch=True),
    "clblast": Contestant("CLBlast", "clblast", native=True, version_of="CLBlast"),
    "loops": Contestant(LOOP, "loops", native=True),
    "limits": Contestant("C", "limits", native=True, version_of="C compiler"),
}
