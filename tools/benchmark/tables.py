"""Prints the benchmark's Markdown tables, and puts them into the docs."""

import re
from pathlib import Path

from bl_ext.user_default.postfx.cli.diagnostics.timing import table_head, table_row

JUDGED_SIZE = (480, 270)  # at which errors are taken

_printed: list[list[str]] = []  # the lines of each table


def heading(*columns: str) -> None:
    _printed.append(table_head(*columns).splitlines())
    print(f"\n{table_head(*columns)}", flush=True)


def row(*cells: object) -> None:
    _printed[-1].append(table_row(*cells))
    print(table_row(*cells), flush=True)


def write_into(path: Path, adds_rows: bool) -> None:
    """Refresh each of the page's tables that has the title of a printed one, row by row."""
    tables = {_name(lines[0]): lines for lines in _printed}

    def refreshed(match: re.Match[str]) -> str:
        old = match[0].splitlines()
        new = tables.get(_name(old[0]), old)
        names = [_name(line) for line in old[2:] + (new[2:] if adds_rows else [])]
        still_fit = old[2:] if old[0] == new[0] else []
        rows = {_name(line): line for line in still_fit + new[2:]}
        return "\n".join(new[:2] + [rows[x] for x in dict.fromkeys(names) if x in rows]) + "\n"

    text = re.sub(r"(^\|.*\n)+", refreshed, path.read_text("utf-8"), flags=re.MULTILINE)
    path.write_text(text, "utf-8")


def _name(line: str) -> str:
    return line.split("|")[1].strip()
