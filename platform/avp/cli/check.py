"""``avp check``."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from avp.cli import flags, options
from avp.cli.terminal import print_json, print_table, say, showing_progress, warn

if TYPE_CHECKING:
    from avp.checking.findings import Findings

Source = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE...", help="A manifest, annotations, corpus folder or reader:path."
    ),
]
MOST_LINES = 12
MOST_ROWS = 30


def command(
    source: Source,
    classes: options.Classes = None,
    label_map: options.Map = None,
    filters: options.Filter = None,
    settings: options.Set = None,
    no_tracking: Annotated[
        bool, typer.Option("--no-tracking", help="Do not look for faces in videos, which is slow.")
    ] = False,
    jobs: options.Jobs = None,
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """Check a corpus for bad files, and for what would inflate a result.

    It exits with 2 if any file is bad.
    """
    from avp.checking.corpus import check

    given = flags.config_options(
        classes=classes, label_map=label_map, filters=filters, settings=settings
    )
    with showing_progress() as progress:
        findings = check(source, tracking=not no_tracking, jobs=jobs, progress=progress, **given)
    for note in findings.notes:
        warn(note)
    if output is options.Format.JSON:
        print_json(findings.to_json())
    else:
        _print_counts(findings)
        _print_problems(findings)
    if findings.bad_files:
        raise typer.Exit(2)


def _print_counts(findings: Findings) -> None:
    rates = ", ".join(f"{rate / 1000:g}" for rate in findings.sample_rates)
    facts = [f"{findings.clips:,} clips", f"{len(findings.subjects):,} subjects"]
    facts += [f"{rates} kHz"] * bool(rates) + ["synthetic"] * findings.synthetic
    rows = []
    for group in findings.classes[:MOST_ROWS]:
        seconds = (group.seconds, group.shortest, group.median, group.longest)
        lengths = ["" if length is None else f"{length:,.2f}" for length in seconds]
        rows.append([group.label or "(unlabelled)", f"{group.clips:,}", group.subjects, *lengths])
    headers = ["Class", "Clips", "Subjects", "Total (s)", "Shortest", "Median", "Longest"]
    print_table(headers, rows, title=f"{findings.name}: {', '.join(facts)}", right=range(1, 7))
    _say_rest(len(findings.classes) - MOST_ROWS)
    if findings.subjects:
        say()
        shown = list(findings.subjects.items())[:MOST_ROWS]
        subjects = ((name, sum(counts.values()), _mix(counts)) for name, counts in shown)
        print_table(["Subject", "Clips", "Classes"], subjects, right=[1])
        _say_rest(len(findings.subjects) - MOST_ROWS)
    if findings.confounds:
        say()
        scores = (
            (c.feature, f"{100 * c.uar:.1f}", f"{100 * c.chance:.1f}", "yes" if c.suspect else "no")
            for c in findings.confounds
        )
        print_table(["Predicting from", "UAR %", "Chance", "Confound"], scores, right=[1, 2])


def _mix(counts: dict[str, int]) -> str:
    if len(counts) > 4:
        return f"{len(counts)} classes, with {min(counts.values())} to {max(counts.values())} clips"
    return ", ".join(f"{label or '(unlabelled)'} {count}" for label, count in counts.items())


def _print_problems(findings: Findings) -> None:
    lengths, lost = findings.length_mismatches.items(), findings.lost_faces.items()
    _section("Silent clips", findings.silent)
    _section(
        "Audio and video of different lengths",
        [
            f"{clip}: {audio:.2f} s of audio, {video:.2f} s of video"
            for clip, (audio, video) in lengths
        ],
    )
    worst = sorted(lost, key=lambda entry: -entry[1])
    _section("Lost faces", [f"{clip}: {share:.0%} of the frames" for clip, share in worst])
    _section("Several faces in view", findings.several_faces)
    _section("Duplicate recordings", [" = ".join(group) for group in findings.duplicates])
    _section("May inflate a result", findings.warnings)
    bad = [f"{bad.file}: {bad.cause}" for bad in findings.bad_files]
    _section("Bad files", bad, most=len(bad))
    if not bad:
        say("\nNo bad files.")


def _section(title: str, lines: Sequence[str], most: int = MOST_LINES) -> None:
    if lines:
        say(f"\n{title} ({len(lines):,}):")
        for line in lines[:most]:
            say(f"  {line}")
        _say_rest(len(lines) - most)


def _say_rest(count: int) -> None:
    if count > 0:
        say(f"  and {count:,} more; --format json lists them all")
