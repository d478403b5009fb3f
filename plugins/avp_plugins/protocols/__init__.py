"""The built-in protocols."""

from __future__ import annotations

import avp


@avp.hookimpl
def avp_protocols() -> list[type[avp.Protocol]]:
    from avp_plugins.protocols.splits import Given, Holdout, KFold, LeaveOneSubjectOut, Transductive

    return [Given, Holdout, KFold, LeaveOneSubjectOut, Transductive]
