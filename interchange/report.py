"""The report of an import or an export."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Report:
    """Lines for the user about settings that were left out or are approximate."""

    lines: list[str] = field(default_factory=list)

    def left_out(self, what: str, why: str) -> None:
        self._add(f"Left out: {what} ({why})")

    def approximate(self, what: str, why: str) -> None:
        self._add(f"Approximate: {what} ({why})")

    def note(self, text: str) -> None:
        self._add(f"Note: {text}")

    def _add(self, line: str) -> None:
        line = " ".join(line.split())
        if line not in self.lines:
            self.lines.append(line)
