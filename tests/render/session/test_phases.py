"""The table of a session's phases, and its diagram."""

import re
from pathlib import Path

import pytest

from bl_ext.user_default.postfx.render.session.phases import TRANSITIONS, Event, SessionPhase

OPEN = [phase for phase in SessionPhase if phase is not SessionPhase.CLOSED]


@pytest.mark.parametrize("phase", OPEN)
def test_every_phase_has_a_way_out_with_and_without_blenders_last_handler(phase):
    assert TRANSITIONS[phase][Event.CLOSE] is SessionPhase.CLOSED
    assert TRANSITIONS[phase][Event.RELEASE] is SessionPhase.RELEASED


def test_no_session_starts_again():
    assert [phase for phase in SessionPhase if Event.INIT in TRANSITIONS[phase]] == [
        SessionPhase.REQUESTED
    ]
    assert all(SessionPhase.REQUESTED not in ways.values() for ways in TRANSITIONS.values())
    assert TRANSITIONS[SessionPhase.CLOSED] == {}


def test_the_diagram_has_every_phase_and_only_arrows_of_the_table():
    text = (Path(__file__).parents[3] / "docs" / "architecture.md").read_text(encoding="utf-8")
    arrows = [
        (SessionPhase[a], SessionPhase[b]) for a, b in re.findall(r"([A-Z_]+) --> ([A-Z_]+)", text)
    ]
    assert {phase for arrow in arrows for phase in arrow} == set(SessionPhase)
    assert all(end in TRANSITIONS[start].values() for start, end in arrows)
