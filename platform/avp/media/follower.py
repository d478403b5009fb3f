"""Follow one face through the pictures of a clip."""

import math

import numpy as np

from avp.arrays import Floats
from avp.media.mesh import Image, Mesh, Region

CENSUS_SECONDS = 1.0
"""How often to look for other faces while the followed one is in view."""
FIRST_CONFIDENCE = 0.7
"""At the detector's own 0.5, pink lettering passes for a face. It suffices to find one again."""


class Follower:
    """Starts on the largest face. Once it has seen others, it never moves to one of them."""

    def __init__(self, mesh: Mesh) -> None:
        self.faces = 0
        """The most faces seen at once."""
        self._mesh = mesh
        self._region: Region | None = None
        self._others: list[Region] = []
        self._in_view = False
        self._counted = -math.inf

    def locate(self, time: float, image: Image) -> Floats:
        """The ``(68, 2)`` points in the next picture, or NaN if the face is not in it."""
        found = self._mesh.fit(image, self._region) if self._in_view and self._region else None
        if found is None or time - self._counted >= CENSUS_SECONDS:
            faces = self._mesh.detect(image, 0.0 if self._region else FIRST_CONFIDENCE)
            self._counted = time
            found = found or self._acquire(image, faces)
            if found:
                # The detector also fires on things that the mesh knows are not faces.
                apart = (face for face in faces if found[1].distance(face) > 0.5)
                others = [face for face in apart if self._mesh.fit(image, face)]
                self._others = others or self._others
                self.faces = max(self.faces, 1 + len(others))
        self._in_view = found is not None
        if found is None:
            return np.full((68, 2), np.nan)
        points, self._region = found
        return points

    def _acquire(self, image: Image, faces: list[Region]) -> tuple[Floats, Region] | None:
        if (last := self._region) is None:
            faces = sorted(faces, key=lambda face: -face.size)
        else:
            faces = [
                face
                for face in sorted(faces, key=last.distance)
                if all(face.distance(last) < face.distance(other) for other in self._others)
            ]
        for face in faces:
            # The detector's box is rough, so the first fit only serves to place the second.
            if (rough := self._mesh.fit(image, face)) and (fine := self._mesh.fit(image, rough[1])):
                return fine
        return None
