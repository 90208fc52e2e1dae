"""The phases of a render session, and the one table of transitions between them."""

from __future__ import annotations

from enum import Enum, auto


class Phase(Enum):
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
_WAYS_OUT = {Event.END: Phase.ENDED, Event.RELEASE: Phase.RELEASED, Event.CLOSE: Phase.CLOSED}
_WHILE_WAITING = {Event.NO_ANSWER: Phase.DETACHED, **_WAYS_OUT}
_IGNORED = (Event.PRE, Event.POST, Event.DONE)

TRANSITIONS: dict[Phase, dict[Event, Phase]] = {
    Phase.REQUESTED: {Event.INIT: Phase.STARTING, **_WAYS_OUT},
    Phase.STARTING: {Event.DONE: Phase.BETWEEN_FRAMES, **_WHILE_WAITING},
    Phase.BETWEEN_FRAMES: {Event.PRE: Phase.RENDERING, **_WHILE_WAITING},
    Phase.RENDERING: {Event.POST: Phase.FINISHING, **_WHILE_WAITING},
    Phase.FINISHING: {Event.DONE: Phase.BETWEEN_FRAMES, **_WHILE_WAITING},
    Phase.DETACHED: {**dict.fromkeys(_IGNORED, Phase.DETACHED), **_WAYS_OUT},
    Phase.ENDED: {Event.NO_ANSWER: Phase.ENDED, **_WAYS_OUT},
    Phase.RELEASED: {Event.RELEASE: Phase.RELEASED, Event.CLOSE: Phase.CLOSED},
    Phase.CLOSED: {},
}
