"""The built-in readers."""

from __future__ import annotations

import avp


@avp.hookimpl
def avp_readers() -> list[type[avp.Reader]]:
    from avp_plugins.readers.ami import Ami
    from avp_plugins.readers.annotated import Annotations
    from avp_plugins.readers.audformat import Audformat
    from avp_plugins.readers.cremad import CremaD
    from avp_plugins.readers.demo import Demo
    from avp_plugins.readers.emodb import EmoDB
    from avp_plugins.readers.folders import Folders
    from avp_plugins.readers.manifest import Manifest
    from avp_plugins.readers.nkululeko import Nkululeko
    from avp_plugins.readers.ravdess import Ravdess

    return [Ami, Annotations, Audformat, CremaD, Demo, EmoDB, Folders, Manifest, Nkululeko, Ravdess]
