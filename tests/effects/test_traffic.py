"""The passes and bytes of a final frame at 1080p, counted from its plan. Nothing is timed."""

import pytest

from support.pictures import effect
from support.pipelines import traffic_at_1080p


@pytest.mark.parametrize(
    ("entry", "passes", "megabytes"),
    [
        (effect("exposure", stops=1), 1, 67),
        (effect("bloom"), 14, 130),
        (effect("halation"), 11, 130),
        (effect("anamorphic_streaks"), 16, 160),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) else "",
)
def test_an_effect_stays_within_its_passes_and_bytes(entry, passes, megabytes):
    count, moved = traffic_at_1080p(entry)
    assert count <= passes and moved <= megabytes * 1e6
