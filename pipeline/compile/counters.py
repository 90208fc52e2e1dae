"""Running totals of GPU work, for tests and the benchmark."""

from dataclasses import dataclass


@dataclass
class Counters:
    compiled: int = 0  # shaders
    allocated: int = 0  # off-screen buffers, uniform buffers and tables
    uploaded: int = 0  # textures made from pixels on the CPU
    recorded: int = 0  # plans
    drawn: int = 0  # passes


counters = Counters()
