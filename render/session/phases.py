"""The phases of a render session, and the one table of transitions between them."""

from __future__ import annotations

from enum import Enum, auto


class SessionPhase(Enum):
    """Where a session stands. docs/architecture.md has the diagram."""

    REQUESTED = auto()  # Blender has been asked to render, and has called no handler yet
    STARTING = auto()  # the stack is checked, and Blender's output is redirected
    BETWEEN_FRAMES = auto()
    RENDERING = auto()  # the scene has our temporary settings, and Blender renders a frame
    FINISHING = auto()  # the frame gets its effects, and is saved
    DETACHED = auto()  # the interface has not answered, so Blender's render ends without us
    ENDED = auto()  # Blender has called its last handler, but still holds the scene
    RELEASED = auto()  # Blender has let go; child sessions render the frames that are left
    CLOSED = auto()


class Event(Enum):
    """What moves a session on."""

    INIT = auto()  # render_init
    PRE = auto()  # render_pre
    POST = auto()  # render_post
    DONE = auto()  # the work of STARTING or FINISHING is done
    NO_ANSWER = auto()  # the main thread has not taken up a step in time
    END = auto()  # render_complete or render_cancel
    RELEASE = auto()  # the job is over, or the call has returned
    CLOSE = auto()  # all is done; or an undo, a deleted scene, a loaded file or a new render


# Blender gives up on some renders with no last handler, so RELEASE may come at any time.
_WAYS_OUT = {
    Event.END: SessionPhase.ENDED,
    Event.RELEASE: SessionPhase.RELEASED,
    Event.CLOSE: SessionPhase.CLOSED,
}
_WHILE_WAITING = {Event.NO_ANSWER: SessionPhase.DETACHED, **_WAYS_OUT}
_IGNORED = (Event.PRE, Event.POST, Event.DONE)

TRANSITIONS: dict[SessionPhase, dict[Event, SessionPhase]] = {
    SessionPhase.REQUESTED: {Event.INIT: SessionPhase.STARTING, **_WAYS_OUT},
    SessionPhase.STARTING: {Event.DONE: SessionPhase.BETWEEN_FRAMES, **_WHILE_WAITING},
    SessionPhase.BETWEEN_FRAMES: {Event.PRE: SessionPhase.RENDERING, **_WHILE_WAITING},
    SessionPhase.RENDERING: {Event.POST: SessionPhase.FINISHING, **_WHILE_WAITING},
    SessionPhase.FINISHING: {Event.DONE: SessionPhase.BETWEEN_FRAMES, **_WHILE_WAITING},
    SessionPhase.DETACHED: {**dict.fromkeys(_IGNORED, SessionPhase.DETACHED), **_WAYS_OUT},
    SessionPhase.ENDED: {Event.NO_ANSWER: SessionPhase.ENDED, **_WAYS_OUT},
    SessionPhase.RELEASED: {Event.RELEASE: SessionPhase.RELEASED, Event.CLOSE: SessionPhase.CLOSED},
    SessionPhase.CLOSED: {},
}
