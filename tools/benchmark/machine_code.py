"""Finds how many instructions a shader runs, from RDNA 2's code and a count of its fetches.

Code that every pixel runs counts once, and so does a branch with no fetch in it. The other
branches and the loops share the fetches that are left, and their arithmetic goes with them.
"""

import re
from dataclasses import dataclass
from functools import cached_property

_QUARTER_RATE = re.compile(r"v_(exp|log|rcp|rsq|sqrt|sin|cos|mul_lo_u32|mul_hi_[iu]32|mad_u64)")
_FETCH = ("image_load", "image_sample", "image_gather")


def listing(reports: list[str]) -> list[str]:
    """The labels, jumps and names of instructions of the longest shader in the driver's reports.

    The driver reports a shader when it is first used, among short ones of its own.
    """
    pattern = r"^\s*(BB\d+:|s_c?branch\w* BB\d+|(?:v|image)_\w+)"
    parts = "\n".join(reports).split("Shader Disassembly Begin")
    return max((re.findall(pattern, part, re.MULTILINE) for part in parts), key=len)


@dataclass
class Cost:
    """What one pixel takes."""

    instructions: float = 0.0  # vector ones; one that runs at a quarter of the rate counts as four
    fetches: float = 0.0


@dataclass(frozen=True)
class Code:
    """A shader's `listing`."""

    lines: list[str]

    @property
    def needs_count(self) -> bool:
        """Whether its cost depends on its values or on the picture."""
        _, branches, loops = self._parts
        return bool(branches.fetches or loops.instructions)

    def cost(self, fetches: float = 0.0, turns: float = 0.0) -> Cost:
        """The cost of a pixel that makes so many fetches, and so many turns of all its loops."""
        always, branches, loops = self._parts
        left, optional = max(fetches - always.fetches, 0), branches.fetches + loops.fetches
        taken = min(left / optional, 1) if optional else 1
        if loops.fetches:
            repeats = (left - taken * branches.fetches) / loops.fetches
        else:
            repeats = turns / max(len(self._spans(is_loop=True)), 1)
        return Cost(
            always.instructions + taken * branches.instructions + repeats * loops.instructions,
            always.fetches + taken * branches.fetches + repeats * loops.fetches,
        )

    @cached_property
    def _parts(self) -> tuple[Cost, Cost, Cost]:
        """The code that always runs, that of branches with fetches, and that of loops."""
        parts = always, branches, loops = Cost(), Cost(), Cost()
        part_of = [always] * len(self.lines)
        for first, last in self._spans(is_loop=False):
            if any(line.startswith(_FETCH) for line in self.lines[first:last]):
                part_of[first:last] = [branches] * (last - first)
        for first, last in self._spans(is_loop=True):
            part_of[first:last] = [loops] * (last - first)
        for line, part in zip(self.lines, part_of, strict=True):
            part.fetches += line.startswith(_FETCH)
            part.instructions += 4 if _QUARTER_RATE.match(line) else line.startswith("v_")
        return parts

    def _spans(self, is_loop: bool) -> list[tuple[int, int]]:
        """The lines that each jump goes back over, or else forward."""
        labels = {line[:-1]: at for at, line in enumerate(self.lines) if line.endswith(":")}
        jumps = [(at, labels[x.split()[1]]) for at, x in enumerate(self.lines) if " " in x]
        if is_loop:
            return list({target: at for at, target in jumps if target < at}.items())
        return [(at, target) for at, target in jumps if target > at]
