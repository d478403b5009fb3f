"""The results database. ``docs/database.md`` describes its tables and views."""

from avp.store.runs import Run, RunSummary
from avp.store.writing import Store

__all__ = ["Run", "RunSummary", "Store"]
