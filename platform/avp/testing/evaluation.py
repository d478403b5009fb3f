"""The checks of protocols and metrics."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from avp.arrays import Ints
from avp.calibration import probabilities
from avp.clips import Clip
from avp.contracts.evaluation import Metric, Outcome, Protocol
from avp.errors import InputError
from avp.evaluation import confusion_matrix
from avp.testing.components import ComponentChecks
from avp.testing.expectations import ROUNDING, expect, expect_same

_CLIPS = 60


class ProtocolChecks(ComponentChecks[Protocol]):
    """The example is the clips to split. By default they have subjects and folds, but no meta."""

    def check_shapes(self) -> None:
        self._split(self._clips())

    def check_determinism(self) -> None:
        first, second = (self._split(self._clips()) for _ in range(2))
        expect_same(first, second, "one seed gives two sets of folds")

    def check_three_classes(self) -> None:
        self._split(self._clips(classes=3))

    def check_no_subjects(self) -> None:
        bare = [dataclasses.replace(c, subject=None, fold=None, meta={}) for c in self._clips()]
        # It may refuse them, with a message for the user.
        with contextlib.suppress(InputError):
            self._split(bare)

    def _clips(self, classes: int = 2) -> Sequence[Clip]:
        made = [
            Clip(f"{i:02}", label=f"c{i % classes}", subject=f"s{i // 6}", fold=str(i // 12))
            for i in range(_CLIPS)
        ]
        return list(self.example or made)

    def _split(self, clips: Sequence[Clip]) -> dict[str, list[Ints]]:
        splits, positions = self.component.split(clips, 1), set(range(len(clips)))
        expect(splits, "it gives no folds")
        expect(len({split.name for split in splits}) == len(splits), "its folds share a name")
        tested: list[int] = []
        for split in splits:
            sides = np.asarray(split.train), np.asarray(split.test)
            whole = all(side.dtype.kind in "iu" for side in sides)
            train, test = (set(side.tolist()) for side in sides)
            expect(whole and train | test <= positions, "folds must hold positions in the clips")
            expect(train and (test or self.component.transductive), "a fold has an empty side")
            expect(not train & test, f"fold {split.name} trains on a clip that it tests")
            tested += sides[1].tolist()
        expect(len(set(tested)) == len(tested), "it tests a clip twice")
        return {split.name: [split.train, split.test] for split in splits}


class MetricChecks(ComponentChecks[Metric]):
    def check_shapes(self) -> None:
        name = self.component.name
        expect(name in self._measure(_outcome(2)), f"its values must include '{name}'")

    def check_determinism(self) -> None:
        first, second = (self._measure(_outcome(2)) for _ in range(2))
        expect_same(first, second, "one outcome gives two values")

    def check_order_invariance(self) -> None:
        outcome, order = _outcome(2), np.random.default_rng(1).permutation(_CLIPS)
        mixed = dataclasses.replace(
            outcome, truth=outcome.truth[order], scores=outcome.scores[order]
        )
        first, second = self._measure(outcome), self._measure(mixed)
        expect_same(first, second, "its values depend on the order of the clips", ROUNDING)

    def check_three_classes(self) -> None:
        self._measure(_outcome(3))

    def check_untested_class(self) -> None:
        self._measure(_outcome(2, tested=1))
        self._measure(_outcome(3, tested=2))

    def _measure(self, outcome: Outcome) -> Mapping[str, float]:
        values = self.component.measure(outcome)
        expect(isinstance(values, Mapping), "measure must return a dictionary")
        for key, value in values.items():
            usable = np.ndim(value) == 0 and np.isfinite(value)
            expect(usable, f"'{key}' is {value}; leave out a value that is undefined")
        return values


def _outcome(classes: int, tested: int | None = None) -> Outcome:
    truth = np.arange(_CLIPS) % (tested or classes)
    noise = np.random.default_rng(0).normal(size=(_CLIPS, classes))
    scores = probabilities(np.eye(classes)[truth] + noise)
    confusion = confusion_matrix(truth, scores.argmax(axis=1), classes)
    return Outcome([f"c{number}" for number in range(classes)], truth, scores, confusion)
