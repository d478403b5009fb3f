"""Build the components that a configuration names, each with its validated settings."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from avp.clips import Clip
from avp.config import EVERY_VIEW, KEYS, Config
from avp.contracts.component import Component, settings_under
from avp.contracts.learning import Fusion, Predictor
from avp.errors import InputError, unknown
from avp.media import stream_files
from avp.model import Method
from avp.registry import KINDS, Kind, installed
from avp.stock_predictor import StockPredictor, stock_predictor
from avp.view_sources import FrameFiles, ViewFile, ViewSource

_LAST_TRANSFORM = "scale"


@dataclass(frozen=True)
class Assembly:
    """A configuration with every default filled in, and the objects that it stands for."""

    config: Config
    sources: Mapping[str, ViewSource]
    method: Method
    components: Sequence[Component]
    used: frozenset[str]
    """The full keys of the given configuration that had an effect."""
    notes: Sequence[str]


def assemble(
    config: Config, clips: Sequence[Clip] = (), others: Sequence[type[Component]] = ()
) -> Assembly:
    """Resolve ``config`` for these clips. ``others`` are the run's readers and protocol."""
    registry = installed()
    fusion_class: type[Fusion] = registry.get("fusion", config.fusion)
    precomputed = sorted({name for clip in clips for name in clip.features})
    views, notes = _choose_views(config, fusion_class, clips, precomputed)
    computed = [view for view in views if view not in (*config.view_files, *precomputed)]
    extractors = {view: registry.get("extractor", view) for view in computed}
    steps = {view: _steps(config, view, extractors.get(view)) for view in views}
    transforms = {name: registry.get("transform", name) for s in steps.values() for name in s}

    # The strategy's settings may decide its predictors, so those are settled second.
    classes = [fusion_class, *extractors.values(), *transforms.values(), *others]
    fusion = fusion_class.from_settings(settings_for(config, [fusion_class]))
    fusion.check_views(views)
    chosen = _choose_predictors(config, fusion, views)
    predictor_classes = {name: predictor_class(name) for name in chosen.values()}
    classes += predictor_classes.values()
    given, used = _qualify(config.settings, classes, views)
    built: dict[type[Component], Any] = {cls: cls.from_settings(given) for cls in classes}

    settings = {
        f"{component.name}.{key}": value
        for component in built.values()
        for key, value in component.settings().items()
    }
    predictors = {}
    for view, name in chosen.items():
        special = settings_under(f"{view}.{name}", given)
        predictors[view] = predictor_classes[name].configure(settings_under(name, given) | special)
        settings |= {f"{view}.{name}.{key}": predictors[view].settings()[key] for key in special}

    for predictor in predictors.values():
        if fusion.regresses and type(predictor).regressor is Predictor.regressor:
            predictor.regressor(0)  # It raises the error; a real one would be slow to import.

    files = {v: str(Path(config.view_files[v]).absolute()) for v in views if v in config.view_files}
    sources: dict[str, ViewSource] = {
        view: FrameFiles.like(view, clips if view in precomputed else ()) for view in views
    }
    sources |= {view: ViewFile.at(path) for view, path in files.items()}
    sources |= {view: built[cls] for view, cls in extractors.items()}
    pipelines = {view: [built[transforms[name]] for name in steps[view]] for view in views}
    used |= {f"predictors.{view}" for view in (*chosen, EVERY_VIEW) if chosen}
    used |= {f"transforms.{view}" for view in views}
    resolved = dataclasses.replace(
        config,
        name=config.name or config.fusion,
        views=views,
        view_files=files,
        predictors=chosen,
        transforms=steps,
        settings=settings,
    )
    method = Method(fusion, predictors, pipelines, config.normalize)
    return Assembly(resolved, sources, method, list(built.values()), frozenset(used), notes)


def settings_for(config: Config, classes: Sequence[type[Component]]) -> dict[str, Any]:
    """The settings that these components take, as ``name.key``."""
    own = {key: value for key, value in config.settings.items() if _owners(key, classes)}
    return _qualify(own, classes, ())[0]


def predictor_class(name: str) -> type[Predictor]:
    """A plugin's predictor, or one made from the import path of a scikit-learn estimator."""
    if "." in name and name not in installed().names("predictor"):
        return stock_predictor(name)
    cls: type[Predictor] = installed().get("predictor", name)
    return cls


def provider(component: Component) -> str:
    """The package that a component comes from, with its version."""
    if isinstance(component, StockPredictor):
        return component.provider()
    kind: Any = component.kind
    entry = installed().entry(kind, component.name)
    return f"{entry.package} {entry.version}".strip()


def _choose_views(
    config: Config, fusion: type[Fusion], clips: Sequence[Clip], precomputed: Sequence[str]
) -> tuple[tuple[str, ...], list[str]]:
    registry, files = installed(), tuple(config.view_files)
    views = config.views if set(files) & set(config.views) else (*config.views, *files)
    if not config.views:
        views = tuple(dict.fromkeys((*files, *precomputed)))
    for view in views:
        if view not in (*files, *precomputed, *registry.names("extractor")):
            valid = [*files, *precomputed, *registry.names("extractor")]
            raise InputError(f"{unknown('view', view, valid)}{registry.broken_report()}")

    def lacking(view: str) -> str | None:
        if not clips or view in (*files, *precomputed):
            return None
        needs = registry.get("extractor", view).needs
        return next((s for s in needs if not any(stream_files(c, s) for c in clips)), None)

    asked = views or fusion.views
    absent = {view: stream for view in asked if (stream := lacking(view))}
    if absent and (views or len(absent) == len(asked)):
        view, stream = next(iter(absent.items()))
        columns = "'landmarks' or 'video'" if stream == "face" else "'audio' or 'video'"
        raise InputError(
            f"The view '{view}' needs {stream}, but no clip has an {columns} file. "
            "Choose others with --views, or add precomputed ones with --view-file."
        )
    notes = [
        f"The data has no {stream}, so the view '{v}' is left out." for v, stream in absent.items()
    ]
    return tuple(view for view in asked if view not in absent), notes


def _steps(config: Config, view: str, extractor: Any) -> tuple[str, ...]:
    steps: tuple[str, ...] = config.transforms.get(view, getattr(extractor, "transforms", ()))
    return steps if _LAST_TRANSFORM in steps else (*steps, _LAST_TRANSFORM)


def _choose_predictors(config: Config, fusion: Fusion, views: Sequence[str]) -> dict[str, str]:
    defaults = {view: fusion.default_predictor(view) for view in views}
    return {
        view: config.predictors.get(view) or config.predictors.get(EVERY_VIEW) or default
        for view, default in defaults.items()
        if default is not None
    }


def _fields(cls: type[Component]) -> list[str]:
    return [field.name for field in dataclasses.fields(cls)]


def _owners(key: str, classes: Sequence[type[Component]]) -> list[str]:
    """The components meant by ``name.key``, by ``kind.key``, or by ``key`` alone."""
    owner, _, field = key.rpartition(".")
    named = (cls for cls in classes if owner in ("", cls.kind, cls.name))
    return list(dict.fromkeys(cls.name for cls in named if field in _fields(cls)))


def _qualify(
    settings: Mapping[str, Any], classes: Sequence[type[Component]], views: Sequence[str]
) -> tuple[dict[str, Any], set[str]]:
    """The settings that apply, as ``name.key``, and the full keys under which they came."""
    qualified, used = {}, set()
    for_views = {f"{v}.{cls.name}" for cls in classes if cls.kind == "predictor" for v in views}
    for key, value in settings.items():
        owner, _, field = key.rpartition(".")
        owners = [owner] if owner in for_views else _owners(key, classes)
        if len(owners) > 1:
            choices = " or ".join(f"{name}.{field}" for name in owners)
            raise InputError(f"The setting '{key}' is ambiguous. Write {choices}.")
        if owners:
            qualified[f"{owners[0]}.{field}"] = value
            used.add(f"settings.{key}")
        elif not _belongs_elsewhere(key):
            valid = [f"{cls.name}.{name}" for cls in classes for name in _fields(cls)]
            short = [name for cls in classes for name in _fields(cls)]
            raise unknown("setting", key, valid if owner else [*KEYS, *short])
    return qualified, used


def _belongs_elsewhere(key: str) -> bool:
    """Whether it is a setting of some component that this run does not use, as in a sweep."""
    registry = installed()
    kinds: list[Kind] = [kind for kind in KINDS if kind not in ("recipe", "command")]
    classes = [entry.value for kind in kinds for entry in registry.entries(kind)]
    return bool(_owners(key, classes) or _owners(".".join(key.split(".")[-2:]), classes))
