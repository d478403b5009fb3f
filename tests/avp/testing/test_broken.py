"""Each check can fail. Every component here is sound, but for the fault that its setting names."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

import avp
from avp.testing.suites import SUITES

NOISE = np.random.default_rng(0)


@dataclass(frozen=True)
class Faulty:
    name = "faulty"
    fault: str = avp.setting("", "The check that it is to fail.")


@dataclass(frozen=True)
class Reader(Faulty, avp.Reader):
    """Every file of a folder."""

    def read(self, location):
        files = sorted(Path(location).glob("*.wav"))
        if self.fault == "wrong_input":
            Path(location, "a.wav").stat()
        ids = {"shapes": lambda file: "same", "paths": str}.get(self.fault, lambda file: file.name)
        label = str(NOISE.random()) if self.fault == "determinism" else "x"
        return avp.Corpus("files", tuple(avp.Clip(ids(f), str(f), label=label) for f in files))


@dataclass(frozen=True)
class Extractor(Faulty, avp.Extractor):
    """The clip's level, and the mean place of its face."""

    needs = ("audio", "face")

    def extract(self, media):
        power = np.mean(media.audio**2) + (0 if self.fault == "silence" else 1e-9)
        if self.fault == "input_unchanged":
            media.audio *= 2
        if self.fault == "short_clip" and len(media.audio) < 512:
            power = np.nan
        if self.fault == "determinism":
            power *= NOISE.random()
        with np.errstate(divide="ignore"):
            row = np.array([np.log(power), np.nanmean(media.face.points)])
        if self.fault == "faces":
            row += media.face.points.mean()
        return avp.Rows(row if self.fault == "shapes" else row[None])

    def extract_many(self, batch):
        return super().extract_many(batch[::-1] if self.fault == "order_invariance" else batch)

    def fingerprint(self):
        return str(NOISE.random()) if self.fault == "saving" else ""


@dataclass(frozen=True)
class Transform(Faulty, avp.Transform):
    """Centre and scale."""

    def fit(self, view, subjects, normalize):
        mean = (np.mean if self.fault == "short_clip" else np.nanmean)(view.values, axis=0)
        spread = np.nanmax(view.values) - np.nanmin(view.values)
        if self.fault == "silence":
            spread = np.where(np.ptp(view.values, axis=0) > 0, spread, np.nan)
        mean += NOISE.random() if self.fault == "determinism" else 0
        return Centring(self.fault, mean, spread, {1} if self.fault == "saving" else None)


@dataclass(frozen=True, eq=False)
class Centring(avp.FittedTransform):
    fault: str
    mean: np.ndarray
    spread: float
    extra: object

    def apply(self, view, subjects):
        if self.fault == "no_clips":
            view.values.max()
        mean = view.values.mean(axis=0) if self.fault == "order_invariance" else self.mean
        out = view.values if self.fault == "input_unchanged" else None
        values = np.subtract(view.values, mean, out=out) / self.spread
        return replace(view, values=values[1:] if self.fault == "shapes" else values)


class Centroids(avp.State):
    """A nearest-centroid classifier, which the predictor and the strategy share."""

    def __init__(self, fault):
        self.fault, self.extra = fault, (lambda: 0) if fault == "saving" else None

    def fit(self, rows, labels):
        self.classes_ = np.unique(labels)
        self.centres = np.array([rows[labels == c].mean(axis=0) for c in self.classes_])
        if self.fault == "determinism":
            self.centres += NOISE.random(self.centres.shape)
        if self.fault == "three_classes":
            self.centres[2:] = 100
        if self.fault == "silence" and not rows.std(axis=0).all():
            self.centres *= np.nan
        if self.fault == "one_label_each" and len(rows) == len(self.classes_):
            raise ValueError("a variance needs two rows")
        if self.fault == "input_unchanged":
            labels[:] = 0

    def decision_function(self, rows):
        rows = rows - rows.mean(axis=0) if self.fault == "order_invariance" else rows
        scores = -np.square(rows[:, None] - self.centres).sum(axis=2)
        return scores[1:] if self.fault == "shapes" else scores

    def predict(self, rows):
        return self.decision_function(rows).argmax(axis=1)


@dataclass(frozen=True)
class Predictor(Faulty, avp.Predictor):
    """The nearest centroid."""

    def classifier(self, seed):
        return Centroids(self.fault)


@dataclass(frozen=True)
class Fusion(Faulty, avp.Fusion):
    """The nearest centroid of the clips' means."""

    def fit(self, training):
        fitted = Nearest(Centroids(self.fault))
        if self.fault == "empty_pool":
            fitted.table(training.pool).max()
        if self.fault == "one_row_per_clip":
            len(training.labelled.views["face"].times)
        fitted.centroids.fit(fitted.table(training.labelled), training.labels)
        return fitted


@dataclass(frozen=True, eq=False)
class Nearest(avp.FittedFusion):
    centroids: Centroids

    def table(self, samples):
        views = samples.views.values()
        if self.centroids.fault != "short_clip":
            views = [view.keep_rows(view.present) for view in views]
        return np.hstack([view.means(view.values) for view in views])

    def score(self, samples):
        return avp.Scores(self.centroids.decision_function(self.table(samples)))


@dataclass(frozen=True)
class Protocol(Faulty, avp.Protocol):
    """Two random halves."""

    def split(self, clips, seed):
        if self.fault == "three_classes":
            _, _ = {clip.label for clip in clips}
        if self.fault == "no_subjects":
            sorted(clip.subject for clip in clips)
        rng = NOISE if self.fault == "determinism" else np.random.default_rng(seed)
        order = rng.permutation(len(clips))
        return [avp.Split("1", order if self.fault == "shapes" else order[:30], order[30:])]


@dataclass(frozen=True)
class Metric(Faulty, avp.Metric):
    """Accuracy."""

    def measure(self, outcome):
        if self.fault == "three_classes":
            _, _ = outcome.classes
        value = {
            "shapes": outcome.confusion[0],
            "determinism": NOISE.random(),
            "order_invariance": outcome.scores[0, 0],
            "untested_class": 1 if outcome.confusion.sum(axis=1).all() else np.nan,
        }.get(self.fault, outcome.confusion.trace() / outcome.confusion.sum())
        return {self.name: value}


CLASSES = {c.kind: c for c in (Reader, Extractor, Transform, Predictor, Fusion, Protocol, Metric)}
FAULTS = [
    (kind, check.name)
    for kind in SUITES
    for check in avp.testing.checks(CLASSES[kind])
    if check.name not in ("description", "settings")
]


@pytest.fixture
def examples(tmp_path):
    (tmp_path / "a.wav").touch()
    (tmp_path / "b.wav").touch()
    return {"reader": tmp_path}


def run(component, name, example=None):
    next(check for check in avp.testing.checks(component, example) if check.name == name)()


@pytest.mark.parametrize("kind", SUITES)
def test_without_its_fault_each_component_passes(kind, examples):
    avp.testing.check(CLASSES[kind], examples.get(kind))


@pytest.mark.parametrize(("kind", "fault"), FAULTS)
def test_each_check_finds_its_fault(kind, fault, examples):
    with pytest.raises(avp.testing.ConformanceError, match=f"^{kind}:faulty:{fault}: "):
        run(CLASSES[kind](fault), fault, examples.get(kind))


@dataclass(frozen=True)
class Undocumented(Metric):
    pass


@dataclass(frozen=True)
class Dotted(Metric):
    """Its name could not be told from a setting's."""

    name = "my.metric"


@dataclass(frozen=True)
class Unexplained(Metric):
    """Its setting has no meaning."""

    beta: float = 1.0


class Undecorated(Metric):
    """It forgets ``@dataclass``."""

    beta: float = avp.setting(1.0, "A weight.")


@dataclass(frozen=True)
class Unloggable(Metric):
    """Its setting is not JSON."""

    folder: Path = avp.setting(Path(), "A folder.")  # noqa: RUF009


@dataclass(frozen=True)
class Idle(Faulty, avp.Predictor):
    """It builds nothing."""


@pytest.mark.parametrize(
    ("component", "name", "cause"),
    [
        (Undocumented, "description", "needs a docstring"),
        (Dotted, "description", "only letters"),
        (Unexplained, "description", "make 'beta' with avp.setting"),
        (Undecorated, "settings", "frozen dataclass"),
        (Unloggable, "settings", "not JSON serializable"),
        (Reader, "shapes", "needs an example"),
        (Idle, "shapes", "neither a classifier nor a regressor"),
    ],
)
def test_a_badly_declared_component_is_told_why(component, name, cause):
    with pytest.raises(avp.testing.ConformanceError, match=cause):
        run(component, name)


def test_one_error_lists_every_failure():
    with pytest.raises(avp.testing.ConformanceError) as raised:
        avp.testing.check(Metric("determinism"))
    assert [line.split(":")[2] for line in str(raised.value).splitlines()] == [
        "determinism",
        "order_invariance",
    ]
