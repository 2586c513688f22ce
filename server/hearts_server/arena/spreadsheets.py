"""CSV in which text stays text."""

import csv
import io
from collections.abc import Iterable


def cell_text(text: str) -> str:
    """The text behind an apostrophe, if a spreadsheet would otherwise run it as a formula."""
    risky = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{text}" if risky else text


def csv_text(rows: Iterable[Iterable[str | float | None]]) -> str:
    """Strings are guarded and quoted, even for a spreadsheet that splits at semicolons. Numbers stay numbers."""
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([cell_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return out.getvalue()
