"""Prints the benchmark's Markdown tables."""

from bl_ext.user_default.postfx.cli.diagnostics.timing import table_head, table_row

JUDGED_SIZE = (480, 270)  # at which errors are taken


def heading(*columns: str) -> None:
    print(f"\n{table_head(*columns)}", flush=True)


def row(*cells: object) -> None:
    print(table_row(*cells), flush=True)
