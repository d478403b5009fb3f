"""Find and run the checks for a component."""

from typing import Any

from avp.contracts.component import Component
from avp.errors import InputError
from avp.testing.components import ComponentChecks
from avp.testing.evaluation import MetricChecks, ProtocolChecks
from avp.testing.expectations import Check, ConformanceError
from avp.testing.extractors import ExtractorChecks
from avp.testing.fusions import FusionChecks
from avp.testing.predictors import PredictorChecks
from avp.testing.readers import ReaderChecks
from avp.testing.transforms import TransformChecks

SUITES: dict[str, type[ComponentChecks[Any]]] = {
    "reader": ReaderChecks,
    "extractor": ExtractorChecks,
    "transform": TransformChecks,
    "predictor": PredictorChecks,
    "fusion": FusionChecks,
    "protocol": ProtocolChecks,
    "metric": MetricChecks,
}
_PREFIX = "check_"


def checks(component: Component | type[Component], example: Any = None) -> list[Check]:
    """Every check of a component, or of a class with its default settings. None has run yet.

    ``example`` replaces the synthetic input: a corpus's path for a reader, which needs one; a
    ``View`` for a transform; the names of views for a strategy; clips for a protocol.
    """
    if getattr(component, "kind", None) not in SUITES:
        raise InputError(f"{component!r} is not a component: subclass avp.Extractor or the like.")
    instance = component() if isinstance(component, type) else component
    suite = SUITES[instance.kind](instance, example)
    subject = f"{instance.kind}:{getattr(instance, 'name', type(instance).__name__)}"
    methods = (name for name in dir(suite) if name.startswith(_PREFIX))
    return [Check(subject, name.removeprefix(_PREFIX), getattr(suite, name)) for name in methods]


def check(component: Component | type[Component], example: Any = None) -> None:
    """Run every check of a component, and raise one ``ConformanceError`` for all that fail."""
    failures = []
    for one in checks(component, example):
        try:
            one()
        except ConformanceError as error:
            failures.append(error)
    if failures:
        raise ConformanceError("\n".join(map(str, failures))) from failures[0].__cause__
