"""Facial points, frame by frame."""

from dataclasses import dataclass

import avp


@dataclass(frozen=True)
class Face(avp.Extractor):
    """The prediction paper's 20 facial points, which the shape model reduces to expression."""

    name = "face"
    needs = ("face",)
    transforms = ("shape",)

    def points(self, media: avp.Media) -> avp.Floats:
        return media.face.paper_points()

    def extract(self, media: avp.Media) -> avp.Rows:
        points = self.points(media)
        return avp.Rows(points.reshape(len(points), 2 * points.shape[1]), media.face.times)

    def columns(self) -> list[str] | None:
        return [f"{axis}_{point}" for point in range(20) for axis in "xy"]


@dataclass(frozen=True)
class Face68(Face):
    """All the tracked points (68, or 20 if a table has no more), through the shape model."""

    name = "face-68"

    def points(self, media: avp.Media) -> avp.Floats:
        return media.face.points

    def columns(self) -> None:
        return None
