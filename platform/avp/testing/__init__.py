"""Conformance checks for plugins, and synthetic data. They need no particular test runner.

::

    @pytest.mark.parametrize("check", avp.testing.plugin_checks("my-plugin"), ids=str)
    def test_conforms(check):
        check()
"""

from avp.testing.expectations import Check, ConformanceError
from avp.testing.packages import plugin_checks
from avp.testing.suites import check, checks
from avp.testing.synthetic import SyntheticViews, synthetic_media, synthetic_views, write_recordings

__all__ = [
    "Check",
    "ConformanceError",
    "SyntheticViews",
    "check",
    "checks",
    "plugin_checks",
    "synthetic_media",
    "synthetic_views",
    "write_recordings",
]
