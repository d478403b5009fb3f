"""The built-in readers."""

from __future__ import annotations

import avp


@avp.hookimpl
def avp_readers() -> list[type[avp.Reader]]:
    from avp_plugins.readers.manifest import Manifest

    return [Manifest]
