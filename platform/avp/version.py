"""The version of avp."""

__version__ = "0.1.0"
