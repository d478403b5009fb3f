"""Tables for papers and notes, in Markdown and LaTeX. Users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from avp.results.tables import Table, printable, with_legend

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#]")
_LATEX = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        # After `\\`, a bracket or a star would be read as that command's argument.
        **{sign: f"{{{sign}}}" for sign in "[]*`"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


def markdown(tables: Sequence[Table]) -> str:
    def escape(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", printable(text))

    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    paragraphs = []
    for table in tables:
        rule = [":--"] * table.labels + ["--:"] * (len(table.headers) - table.labels)
        head, *body = (row(map(escape, cells)) for cells in (table.headers, *table.rows))
        paragraphs.append(table.title and f"**{escape(table.title)}**")
        paragraphs.append("\n".join([head, row(rule), *body]))
        paragraphs.append(escape(" ".join(table.notes)))
    return "\n\n".join(filter(None, paragraphs))


def latex(tables: Sequence[Table]) -> str:
    """A ``table`` environment for each, needing no package."""

    def escape(text: str) -> str:
        return printable(text).translate(_LATEX)

    environments = []
    for table in map(with_legend, tables):
        columns = "l" * table.labels + "r" * (len(table.headers) - table.labels)
        head, *body = (
            " & ".join(map(escape, cells)) + r" \\" for cells in (table.headers, *table.rows)
        )
        caption = escape(" ".join([f"{table.title}.", *table.notes]))
        lines = [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}"]
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\hline", head, r"\hline", *body, r"\hline"]
        environments.append("\n".join([*lines, r"\end{tabular}", r"\end{table}"]))
    return "\n\n".join(environments)
