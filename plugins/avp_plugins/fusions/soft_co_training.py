"""Soft co-training: semi-supervised learning whose labels for the pool are never final.

Each round, every view learns from the true labels and from soft labels that the other views give
the whole pool. A clip is always scored as if it were left out, so it cannot confirm itself. A
kernel classifier then learns from the last soft labels, and is blended with its control: the
``kernel`` strategy on the labels alone.
"""

from dataclasses import dataclass, replace

import numpy as np

import avp
from avp_plugins.fusions.class_shares import estimate_shares, hold_to_shares
from avp_plugins.fusions.kernel import KernelClassifier, KernelFusion, Summaries, ridge_on
from avp_plugins.fusions.kernel_ridge import Tables, rows_of
from avp_plugins.fusions.kernel_tuning import evidence, one_hot
from avp_plugins.fusions.teachers import choose_teachers
from avp_plugins.predictors.balance import balanced_weights

# The loss of evidence, in nats for each labelled clip's degree of freedom, that ends all trust.
_DOUBT = 0.15
_SAMPLE_CLIPS = 1000


@dataclass(frozen=True)
class SoftCoTraining(KernelFusion):
    """Views teach each other with soft labels that are revised in every round."""

    name = "soft-co-training"
    semi_supervised = True
    rounds: int = avp.setting(4, "How often the pool is relabelled.", ge=0, le=1000)
    pool_weight: float = avp.setting(0.15, "A soft label's weight against a true one.", gt=0, le=1)
    sharpness: float = avp.setting(3.0, "How decisive the soft labels are.", gt=0, le=20)
    trust: float = avp.setting(
        0.8, "The most that the pool counts against the control.", ge=0, le=1
    )

    def fit(self, training: avp.Training) -> "SoftCoTrained":  # type: ignore[override]
        labels, known = training.labels, slice(0, len(training.labels))
        summaries = Summaries.of(training.labelled)
        tables = summaries.tables(training.labelled, training.pool)
        control = self.fit_labelled(training, summaries, rows_of(tables, known))
        if len(training.pool) < training.classes:
            return SoftCoTrained(control, control, np.zeros(training.classes), 0.0, None)

        pool_weights = np.full(len(training.pool), self.pool_weight, dtype=np.float32)
        importance = np.concatenate([balanced_weights(labels), pool_weights])
        targets, verdicts, trust = self._label_pool(training, tables, importance)

        ridge = ridge_on(control.kernel, tables, importance)
        student = replace(
            control,
            landmarks=rows_of(tables, ridge.landmarks),
            coefficients=ridge.coefficients(targets),
        )
        # The pool's class shares must not tilt the result, so the labelled clips set the zero.
        zero = balanced_weights(labels) @ ridge.held_out(targets, known) / len(labels)
        sample = rows_of(tables, slice(len(labels), len(labels) + _SAMPLE_CLIPS))
        size = _size(control.outputs(sample))
        gain = size / _size(student.outputs(sample) - zero)
        student = replace(student, coefficients=gain * student.coefficients)
        return SoftCoTrained(
            control, student, gain * zero, trust, verdicts * size / _size(verdicts)
        )

    def _label_pool(
        self, training: avp.Training, tables: Tables, importance: avp.Floats
    ) -> tuple[avp.Floats, avp.Floats, float]:
        """Every clip's targets after the last round, the pool's scores, and the trust in them."""
        labels, classes, known = training.labels, training.classes, len(training.labels)
        subjects = np.concatenate([training.labelled.subjects, training.pool.subjects])
        teachers, scores, centring = choose_teachers(tables, subjects, labels, classes)
        ridges = avp.spread(lambda t: t.with_pool(importance), teachers if self.rounds else [])
        estimates, supports = [], []
        for number in range(self.rounds + 1):
            total = np.sum(scores, axis=0)
            supports.append(evidence(total[:known], labels)[0])
            estimates.append(estimate_shares(total[:known], labels, total[known:]))
            shares = np.mean(estimates, axis=0)
            soft = self._soft_labels(total[known:], shares)
            training.trace.adopt(number, np.arange(len(soft)), soft.argmax(axis=1))
            if number < self.rounds:
                others = [total - own for own in scores] if len(scores) > 1 else [total]
                lessons = (self._soft_labels(other[known:], shares) for other in others)
                scores = [
                    ridge.held_out(_targets(labels, lesson, shares))
                    for ridge, lesson in zip(ridges, lessons, strict=True)
                ]
        # If the labelled clips are predicted worse than before the pool had a say, it misleads.
        loss = max(supports[0] - supports[-1], 0) / (known * (classes - 1))
        trust = self.trust * max(1 - loss / _DOUBT, 0)
        if centring > 0.5:
            trust *= centring
        training.trace.log("pool", 0, {"trust": trust, "centring": centring})
        zero = balanced_weights(labels) @ total[:known] / known
        return _targets(labels, soft, shares), total[known:] - zero, trust

    def _soft_labels(self, scores: avp.Floats, shares: avp.Floats) -> avp.Floats:
        centred = scores - scores.mean(axis=0)
        spread = float((centred - centred.mean(axis=1, keepdims=True)).std()) + 1e-12
        return hold_to_shares(avp.probabilities(centred, spread / self.sharpness) + 1e-12, shares)


@dataclass(frozen=True, eq=False)
class SoftCoTrained(avp.FittedFusion):
    control: KernelClassifier
    student: KernelClassifier
    zero: avp.Floats
    trust: float
    verdicts: avp.Floats | None
    """The teachers' last held-out scores for the pool."""

    def score(self, samples: avp.Samples) -> avp.Scores:
        return self._blend(self.student.score(samples).clips - self.zero, samples)

    def score_pool(self, pool: avp.Samples) -> avp.Scores:
        return self.score(pool) if self.verdicts is None else self._blend(self.verdicts, pool)

    def _blend(self, taught: avp.Floats, samples: avp.Samples) -> avp.Scores:
        control = self.control.score(samples).clips
        blend = self.trust * taught + (1 - self.trust) * control
        return avp.Scores(blend, parts={"control": control})


def _targets(labels: avp.Ints, soft: avp.Floats, shares: avp.Floats) -> avp.Floats:
    """A rare class's soft labels are scaled up, but only halfway: more of them are wrong."""
    classes = len(shares)
    return np.vstack([one_hot(labels, classes), (soft - shares) / np.sqrt(classes * shares)])


def _size(scores: avp.Floats) -> float:
    return float(np.abs(scores - scores.mean(axis=1, keepdims=True)).mean()) + 1e-12
