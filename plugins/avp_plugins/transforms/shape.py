"""The point distribution model of section 3 of the prediction paper.

The paper picks the principal components that show expression by eye. Here the head's pose is
removed first, so that the leading components are the expression's.
"""

from dataclasses import dataclass

import numpy as np

import avp
from avp_plugins.extractors import head
from avp_plugins.transforms.scale import moments, subject_trust

_MOST_FRAMES = 20_000


@dataclass(frozen=True)
class Shape(avp.Transform):
    """Remove the head's pose from facial points, and keep the main components of what is left."""

    name = "shape"
    components: int = avp.setting(4, "How many principal components to keep.", ge=1)
    indices: tuple[int, ...] = avp.setting((), "Keep these components instead, from 0.", ge=0)
    frontal: bool = avp.setting(True, "Remove yaw and pitch; if false, nods and turns count too.")
    symmetric: bool = avp.setting(True, "Use only what both sides of the face do, as yaw does not.")

    def fit(self, view: avp.View, subjects: avp.Ints, normalize: avp.Normalization) -> "ShapeModel":
        kept = list(self.indices or range(self.components))
        if view.dim / 2 not in head.SCHEMES or max(kept) >= view.dim:
            raise avp.InputError(
                f"The shape model takes 20 or 68 points, and has at most two components for "
                f"each; this view has {view.dim} columns and component {max(kept)} was asked for."
            )
        step = len(view.values) // _MOST_FRAMES + 1
        sample = view.keep_rows(np.arange(len(view.values)) % step == 0)
        level = head.upright(head.as_shapes(sample.values))
        whole = np.isfinite(level.sum(axis=1))
        if not whole.any():
            raise avp.InputError("No training clip has a frame with a face.")
        sample, level = sample.keep_rows(whole), level[whole]
        reference = head.procrustes(level, level.mean(axis=0)).mean(axis=0)
        shapes = _aligned(level, reference, self.frontal).astype(np.float64)
        mean = shapes.mean(axis=0)
        shapes -= mean
        if self.symmetric:
            # Each face's own depths leave a trace of yaw, which mirroring cancels. The axes come
            # out symmetric, so new faces need no mirroring.
            shapes = head.as_rows(head.symmetric(head.as_shapes(shapes))).astype(np.float64)
        if normalize == "subject":
            groups = np.unique(subjects, return_inverse=True)[1]
            own = np.nan_to_num(moments(avp.View(shapes, sample.offsets), groups)[0])
            shapes -= (own * subject_trust(groups)[:, None])[groups[sample.owners]]
        axes = np.linalg.eigh(shapes.T @ shapes)[1][:, ::-1][:, kept]
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(kept))])
        return ShapeModel(
            head.as_rows(reference), mean.astype(np.float32), axes.astype(np.float32), self.frontal
        )


@dataclass(frozen=True, eq=False)
class ShapeModel(avp.FittedTransform):
    reference: avp.Floats
    mean: avp.Floats
    axes: avp.Floats
    frontal: bool

    def apply(self, view: avp.View, subjects: avp.Ints) -> avp.View:
        if view.dim != len(self.mean):
            raise avp.InputError(
                f"These faces have {view.dim // 2} points, but the training faces had "
                f"{len(self.mean) // 2}. The view 'face' takes the same 20 from either."
            )

        def project(_: slice, block: avp.View) -> avp.Floats:
            shapes, reference = head.as_shapes(block.values), head.as_shapes(self.reference)
            return (_aligned(shapes, reference, self.frontal) - self.mean) @ self.axes

        return view.map(project)


def _aligned(shapes: head.Shapes, reference: head.Shapes, frontal: bool) -> avp.Floats:
    return head.as_rows((head.frontal if frontal else head.procrustes)(shapes, reference))
