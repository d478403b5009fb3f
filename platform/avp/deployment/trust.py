"""Which classes a model file may name. The file never chooses what is imported or called."""

import importlib
import io
import sys
import zipfile
from typing import Any, TypeVar

from avp.contracts.state import State
from avp.errors import InputError, listing
from avp.registry import KINDS, installed

T = TypeVar("T")

MOST_BYTES = 2 * 2**30

# The parts of scikit-learn whose classes only hold what a fit has learned.
_DATA_MODULES = (
    "sklearn._loss.",
    "sklearn.calibration.",
    "sklearn.ensemble._hist_gradient_boosting.",
    "sklearn.gaussian_process._gpc.",
    "sklearn.gaussian_process.kernels.",
    "sklearn.linear_model._sgd_fast.",
    "sklearn.metrics._dist_metrics.",
    "sklearn.model_selection._split.",
    "sklearn.multiclass.",
    "sklearn.neighbors._ball_tree.",
    "sklearn.neighbors._kd_tree.",
    "sklearn.neural_network._stochastic_optimizers.",
    "sklearn.tree._tree.",
)
_DATA_TYPES = ("numpy.dtype", "scipy.sparse._csr.csr_array", "scipy.sparse._csr.csr_matrix")


def find_class(module: str, name: str, base: type[T], package: str = "") -> type[T]:
    """The subclass of ``base`` that ``module`` defines. Only a plugin's module is imported."""
    registry, parts = installed(), module.split(".")
    if module not in sys.modules:
        if parts[0] not in registry.modules or "__main__" in parts:
            raise InputError(
                f"it needs the plugin {package or parts[0]}, which is not installed"
                f"{registry.broken_report()}"
            )
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise InputError(f"it needs {module}, which cannot be imported: {error}") from None
    found: Any = sys.modules[module]
    for part in name.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    if not (isinstance(found, type) and issubclass(found, base) and found.__module__ == module):
        raise InputError(f"{module} has no avp.{base.__name__} named {name} at its top level")
    return found


def package_of(module: str) -> str:
    """The name and version under which the plugin that holds ``module`` is installed."""
    root = module.partition(".")[0]
    entries = (entry for kind in KINDS for entry in installed().entries(kind))
    owners = (e for e in entries if getattr(e.value, "__module__", "").partition(".")[0] == root)
    return next((f"{entry.package} {entry.version}".strip() for entry in owners), root)


def check_unpacked_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise InputError(f"it unpacks to more than the limit of {MOST_BYTES // 2**30} GB")


def trusted_types(estimator: bytes) -> list[str]:
    """The types in a skops file that skops leaves to us. Raises unless all are plain data."""
    import skops.io

    with zipfile.ZipFile(io.BytesIO(estimator)) as archive:
        check_unpacked_size(archive)
    names: list[str] = skops.io.get_untrusted_types(data=estimator)
    if refused := [name for name in names if not _is_data(name)]:
        raise InputError(
            f"it holds {listing(refused)}, which is neither scikit-learn's data nor an avp.State"
        )
    return names


def _is_data(path: str) -> bool:
    module, _, name = path.rpartition(".")
    try:
        if f"{module}.".startswith(_DATA_MODULES) and "tests" not in module:
            found = vars(importlib.import_module(module)).get(name)
            return isinstance(found, type) and found.__module__ == module
        return path in _DATA_TYPES or bool(find_class(module, name, State))
    except (ImportError, InputError):
        return False
