"""Spread a block's runs over a grid: a sweep's values, or training against test corpora."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from avp.errors import listing
from avp.results.blocks import Block, differing
from avp.results.selection import sort_key, value_of
from avp.results.tables import Table, heading, measured, setting_text
from avp.store import Run

_SIGNS = {"synthetic": "s", "not subject-independent": "d", "transductive": "t"}


class Line(NamedTuple):
    """Runs that differ only in the setting along the columns."""

    name: str
    settings: dict[str, Any]
    cells: dict[Any, Run]


class Grid(NamedTuple):
    keys: list[str]
    """The settings that tell lines apart."""
    columns: list[Any]
    lines: list[Line]
    replaced: list[int]
    """Runs left out for a newer one with the same settings."""


def make_grid(runs: Sequence[Run], across: Sequence[str]) -> Grid:
    """No cell ever averages runs: whatever else differs makes another line."""
    *down, along = across
    finished = sorted((run for run in runs if run.status == "finished"), key=lambda run: run.id)
    ignored = set(across)
    if ignored & {"protocol", "test_data"}:
        # These choose the protocol, so its settings follow from the cell.
        prefixes = tuple({f"{run.settings.get('protocol')}." for run in finished})
        ignored |= {"protocol"} | {
            k for r in finished for k in r.settings if k.startswith(prefixes)
        }
    others = [key for key in differing(finished) if key not in ignored]
    variants: dict[str, dict[Any, dict[Any, Run]]] = {}
    replaced = []
    for run in finished:
        variant = variants.setdefault(repr([run.settings.get(key) for key in others]), {})
        cells = variant.setdefault(_position(run, down[0]) if down else None, {})
        if older := cells.get(_position(run, along)):
            replaced.append(older.id)
        cells[_position(run, along)] = run
    lines = []
    for variant in variants.values():
        for position in sorted(variant, key=sort_key):
            members = list(variant[position].values())
            settings = dict.fromkeys(down, position)
            settings.update({key: members[0].settings.get(key) for key in others})
            names = listing(dict.fromkeys(run.name for run in members), 2)
            lines.append(Line(names, settings, variant[position]))
    columns = sorted({column for line in lines for column in line.cells}, key=sort_key)
    return Grid([*down, *others], columns, lines, replaced)


def _position(run: Run, key: str) -> Any:
    value = value_of(run, key)
    # A run within one corpus lies on the diagonal of a cross-corpus matrix.
    if key == "test_data" and value is None:
        value = run.settings.get("data")
    return str(value) if isinstance(value, list | dict) else value


def pivot_table(block: Block, title: str, across: Sequence[str], metric: str) -> Table:
    grid = make_grid(block.runs, across)
    shared = block.marks

    def cell(run: Run | None) -> str:
        if run is None:
            return ""
        signs = "".join(_SIGNS[mark] for mark in run.marks if mark not in shared)
        return measured(run, metric) + (f" ({signs})" if signs else "")

    rows = [
        [
            line.name,
            *(setting_text(line.settings[key]) for key in grid.keys),
            *(cell(line.cells.get(column)) for column in grid.columns),
        ]
        for line in grid.lines
    ]
    notes = [f"{heading(metric)} by {across[-1]}.", *([block.apart] if block.apart else [])]
    marks = {mark for run in block.runs for mark in run.marks} - set(shared)
    notes += [f"({_SIGNS[mark]}) {mark}." for mark in sorted(marks)]
    if grid.replaced:
        notes.append(f"Left out for a newer run of the same settings: {listing(grid.replaced)}.")
    if unfinished := [run.id for run in block.runs if run.status != "finished"]:
        notes.append(f"Left out as not finished: {listing(unfinished)}.")
    headers = ["name", *grid.keys, *(setting_text(column) or "none" for column in grid.columns)]
    return Table(title, headers, rows, 1 + len(grid.keys), len(grid.keys) - len(across) + 1, notes)


def pivot_records(
    blocks: Sequence[Block], across: Sequence[str], metric: str
) -> list[dict[str, Any]]:
    records = []
    for block in blocks:
        grid = make_grid(block.runs, across)
        for line in grid.lines:
            marks = dict.fromkeys(mark for run in line.cells.values() for mark in run.marks)
            record = {"block": block.number, "title": block.title, "marks": ", ".join(marks)}
            record.update({"metric": metric, "name": line.name, **line.settings})
            for column in grid.columns:
                run = line.cells.get(column)
                record[f"{across[-1]}={setting_text(column)}"] = run and run.metrics.get(metric)
            records.append(record)
    keys = dict.fromkeys(key for record in records for key in record)
    return [{**keys, **record} for record in records]
