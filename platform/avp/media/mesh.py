"""MediaPipe's face detector and face mesh, as functions that keep no state between frames."""

from __future__ import annotations

import contextlib
import functools
import math
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from avp.arrays import Floats
from avp.errors import InputError, require

# fmt: off
MESH_POINTS = (
    127, 234, 93, 58, 172, 136, 149, 148, 152, 377, 378, 365, 397, 288, 323, 454, 356,  # jaw
    70, 63, 105, 66, 107, 336, 296, 334, 293, 300,  # brows
    168, 197, 5, 1, 98, 97, 2, 326, 327,  # nose
    33, 159, 157, 133, 154, 145, 362, 384, 386, 263, 374, 381,  # eyes
    61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91,  # outer lips
    78, 82, 13, 312, 308, 317, 14, 87,  # inner lips
)
"""The vertex of the mesh for each point of the 68-point scheme."""
# fmt: on
_FOREHEAD = 10
_MARGIN = 1.5
"""The mesh was trained on crops this much wider than the face."""
_GRAPH = """
input_stream: "image" input_stream: "region" output_stream: "points"
input_side_packet: "attention"
node {
  calculator: "FaceLandmarkCpu"
  input_stream: "IMAGE:image" input_stream: "ROI:region" output_stream: "LANDMARKS:points"
  input_side_packet: "WITH_ATTENTION:attention"
}
"""

_ONE_AT_A_TIME = threading.RLock()
"""A graph holds one picture, and a cluster's worker may run several threads."""

Image = NDArray[np.uint8]


class Region(NamedTuple):
    """A square around a face, in pixels, turned clockwise by ``angle`` radians."""

    x: float
    y: float
    size: float
    angle: float

    @classmethod
    def around(cls, points: Floats, right_eye: Floats, left_eye: Floats) -> Region:
        low, high = points.min(axis=0), points.max(axis=0)
        (x, y), (across, down) = (low + high) / 2, left_eye - right_eye
        return cls(float(x), float(y), float((high - low).max()), math.atan2(down, across))

    def distance(self, other: Region) -> float:
        """How far apart two faces are, in widths of this one."""
        return math.hypot(self.x - other.x, self.y - other.y) / self.size


class Mesh:
    """The two networks. They take about a second to load, so each process keeps one pair."""

    def __init__(self) -> None:
        if sys.version_info >= (3, 13):
            raise InputError(
                "Tracking faces needs the 'face' extra, which runs on Python 3.11 and 3.12 only. "
                'Under one of those, run pip install ".[face]", or give landmark tables.'
            )
        solutions = require("mediapipe", extra="face").solutions
        text_format = require("google.protobuf.text_format", extra="face")
        from mediapipe.framework.calculator_pb2 import CalculatorGraphConfig
        from mediapipe.framework.formats.rect_pb2 import NormalizedRect
        from mediapipe.python.solution_base import SolutionBase

        with _ONE_AT_A_TIME, _silenced():
            self._rect = NormalizedRect
            self._detector = solutions.face_detection.FaceDetection(model_selection=1)
            self._mesh = SolutionBase(
                graph_config=text_format.Parse(_GRAPH, CalculatorGraphConfig()),
                side_inputs={"attention": True},
                outputs=["points"],
            )
            # The networks load, and chatter, on other threads until they have seen a picture.
            blank = np.zeros((64, 64, 3), np.uint8)
            self.detect(blank)
            self.fit(blank, Region(32, 32, 32, 0))

    def detect(self, image: Image, confidence: float = 0.0) -> list[Region]:
        """Every face in an RGB picture."""
        scale, regions = image.shape[1::-1], []
        for found in _run(self._detector, image).detections or ():
            if found.score[0] < confidence:
                continue
            box = found.location_data.relative_bounding_box
            corners = [(box.xmin, box.ymin), (box.xmin + box.width, box.ymin + box.height)]
            eyes = [(point.x, point.y) for point in found.location_data.relative_keypoints[:2]]
            regions.append(Region.around(np.multiply(corners, scale), *np.multiply(eyes, scale)))
        return regions

    def fit(self, image: Image, region: Region) -> tuple[Floats, Region] | None:
        """The 68 points of the face in a region, and where it really is; ``None`` if it is gone."""
        height, width = image.shape[:2]
        side = _MARGIN * region.size
        rect = self._rect(
            x_center=region.x / width,
            y_center=region.y / height,
            width=side / width,
            height=side / height,
            rotation=region.angle,
        )
        found = _run(self._mesh, {"image": image, "region": rect}).points
        if found is None:
            return None
        vertices = map(found.landmark.__getitem__, (*MESH_POINTS, _FOREHEAD))
        points = np.array([(vertex.x * width, vertex.y * height) for vertex in vertices])
        return points[:-1], Region.around(points, points[36], points[45])


@functools.cache
def shared_mesh() -> Mesh:
    return Mesh()


def _run(solution: Any, inputs: object) -> Any:
    with _ONE_AT_A_TIME, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "SymbolDatabase.GetPrototype")
        return solution.process(inputs)


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """MediaPipe's C++ logs straight to the file descriptor, and has no setting to stop it."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
