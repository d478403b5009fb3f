"""The hooks that plugins implement. They only collect; what they return does the work.

Import the classes inside the hook's body, and heavy libraries inside the methods that use
them, so that a command pays only for what it runs.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from pathlib import Path

    from avp.contracts.evaluation import Metric, Protocol
    from avp.contracts.features import Extractor, Transform
    from avp.contracts.learning import Fusion, Predictor
    from avp.contracts.reading import Reader

hookimpl = pluggy.HookimplMarker("avp")
hookspec = pluggy.HookspecMarker("avp")


@hookspec
def avp_readers() -> Iterable[type[Reader]]:
    """Readers, which turn a file or folder into clips."""
    raise NotImplementedError


@hookspec
def avp_extractors() -> Iterable[type[Extractor]]:
    """Extractors, each of which computes one view of a clip."""
    raise NotImplementedError


@hookspec
def avp_transforms() -> Iterable[type[Transform]]:
    """Transforms, which are fitted to a view inside each fold."""
    raise NotImplementedError


@hookspec
def avp_predictors() -> Iterable[type[Predictor]]:
    """Predictors, which build scikit-learn estimators."""
    raise NotImplementedError


@hookspec
def avp_fusions() -> Iterable[type[Fusion]]:
    """Fusion strategies, which learn to score clips from their views."""
    raise NotImplementedError


@hookspec
def avp_protocols() -> Iterable[type[Protocol]]:
    """Protocols, which split clips into folds."""
    raise NotImplementedError


@hookspec
def avp_metrics() -> Iterable[type[Metric]]:
    """Metrics, computed over each repeat's pooled folds."""
    raise NotImplementedError


@hookspec
def avp_recipes() -> Iterable[Path]:
    """TOML recipes, each named after its file."""
    raise NotImplementedError


@hookspec
def avp_commands() -> Iterable[Callable[..., None]]:
    """Functions to add as Typer commands, each named after its function."""
    raise NotImplementedError
