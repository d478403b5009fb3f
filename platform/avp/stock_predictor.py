"""Any scikit-learn estimator as a predictor, named by its import path."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import importlib
import inspect
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from avp.contracts.learning import Predictor
from avp.errors import InputError, unknown


@dataclass(frozen=True)
class StockPredictor(Predictor):
    """A scikit-learn estimator, whose parameters are the settings."""

    @classmethod
    def configure(cls, values: Mapping[str, Any]) -> Self:
        predictor = super().configure({key: _typed(value) for key, value in values.items()})
        estimator = predictor._build(0)
        if hasattr(estimator, "_parameter_constraints"):
            try:
                estimator._validate_params()
            except ValueError as error:
                raise InputError(str(error)) from None
        return predictor

    def classifier(self, seed: int) -> Any:
        from sklearn.base import is_classifier

        estimator = self._build(seed)
        return estimator if is_classifier(estimator) else super().classifier(seed)

    def regressor(self, seed: int) -> Any:
        from sklearn.base import is_regressor
        from sklearn.multioutput import MultiOutputRegressor
        from sklearn.utils import get_tags

        estimator = self._build(seed)
        if not is_regressor(estimator):
            return super().regressor(seed)
        several = get_tags(estimator).target_tags.multi_output
        return estimator if several else MultiOutputRegressor(estimator)

    def provider(self) -> str:
        package = self.name.partition(".")[0]
        return f"{package} {getattr(sys.modules[package], '__version__', '')}".strip()

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.name, self.settings())

    def _build(self, seed: int) -> Any:
        cls = _estimator_class(self.name)
        values = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        if "random_state" in inspect.signature(cls).parameters:
            values["random_state"] = seed
        return cls(**values)


@functools.cache
def stock_predictor(path: str) -> type[StockPredictor]:
    """The predictor for a path such as ``sklearn.ensemble.RandomForestClassifier``."""
    estimator = _estimator_class(path)
    fields = [
        (name, Any, dataclasses.field(default=parameter.default))
        for name, parameter in inspect.signature(estimator).parameters.items()
        if name != "random_state" and _is_plain(parameter.default)
    ]
    return dataclasses.make_dataclass(
        path.rpartition(".")[2],
        fields,
        bases=(StockPredictor,),
        namespace={"name": path, "__doc__": estimator.__doc__},
        frozen=True,
    )


def _restore(path: str, settings: Mapping[str, Any]) -> StockPredictor:
    return stock_predictor(path).configure(settings)


def _estimator_class(path: str) -> Any:
    module_name, _, name = path.rpartition(".")
    try:
        module = importlib.import_module(module_name)
    except (ImportError, ValueError, TypeError) as error:
        raise InputError(f"The predictor '{path}' cannot be imported: {error}.") from None
    estimators = [key for key in dir(module) if _is_estimator(getattr(module, key, None))]
    if name not in estimators:
        raise unknown(f"estimator in {module_name}:", name, estimators)
    cls = getattr(module, name)
    for parameter in inspect.signature(cls).parameters.values():
        if parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD:
            raise InputError(
                f"'{path}' needs the argument {parameter.name}; write a plugin for it."
            )
    return cls


def _is_estimator(value: object) -> bool:
    return isinstance(value, type) and hasattr(value, "get_params") and hasattr(value, "predict")


def _is_plain(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_plain, value))
    finite = not isinstance(value, float) or abs(value) < float("inf")
    return finite and (value is None or isinstance(value, str | int | float))


def _typed(value: Any) -> Any:
    """Estimators declare no types, so text from the command line is read as a TOML value."""
    if isinstance(value, str):
        if value == "None":
            return None
        text = value.lower() if value in ("True", "False") else value
        with contextlib.suppress(tomllib.TOMLDecodeError):
            value = tomllib.loads(f"v = {text}")["v"]
    return tuple(value) if isinstance(value, list) else value
