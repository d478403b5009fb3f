from tests.stored_runs import db  # noqa: F401
