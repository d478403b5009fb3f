"""The Alembic history of the results database."""
