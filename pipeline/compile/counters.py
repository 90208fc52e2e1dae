"""Running totals of GPU work, for tests and the benchmark. Nothing else reads them."""

from dataclasses import dataclass


@dataclass
class Counters:
    """How many of each there have been since the add-on was loaded."""

    compiled: int = 0  # shaders
    allocated: int = 0  # render targets, uniform buffers and lookup textures
    uploaded: int = 0  # textures made from pixels on the CPU
    recorded: int = 0  # plans
    drawn: int = 0  # passes


counters = Counters()
