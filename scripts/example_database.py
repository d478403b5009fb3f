"""Regenerate experiments.db.example: both papers' recipes, cut short, on the synthetic demo."""

import contextlib
import sqlite3
from pathlib import Path

import avp

TARGET = Path(__file__).parents[1] / "experiments.db.example"


def main() -> None:
    with avp.replacing(TARGET) as db:
        avp.run("laughter-paper", repeats=2, db=db)
        avp.run("co-training-paper", repeats=2, sweep={"label_budget": [10, 40]}, db=db)
        with contextlib.closing(sqlite3.connect(db, isolation_level=None)) as connection:
            # The recordings' paths are this machine's. VACUUM clears them from free pages too.
            connection.execute("UPDATE clips SET media = NULL")
            connection.execute("VACUUM")


if __name__ == "__main__":
    main()
