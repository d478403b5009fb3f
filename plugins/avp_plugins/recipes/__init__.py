"""The shipped recipes: the TOML files of this folder."""

from pathlib import Path

import avp


@avp.hookimpl
def avp_recipes() -> list[Path]:
    return sorted(Path(__file__).parent.glob("*.toml"))
