"""Values with which an effect does something, for the checks that all effects share."""

from pathlib import Path

from bl_ext.user_default.postfx.effects import EFFECTS
from bl_ext.user_default.postfx.pipeline import File

from .pictures import effect

DATA = Path(__file__).parent.parent / "data"
SIX_COLOR_EFFECTS = (
    "exposure",
    "white_balance",
    "lift_gamma_gain",
    "color_adjust",
    "hue_vibrance",
    "channel_mixer",
)


def at_work(kind):
    """The effect's defaults, its `example`, and tests/data/<type>.* for a file that it takes."""
    params = dict(EFFECTS[kind].example)
    for param in EFFECTS[kind].params:
        if isinstance(param, File):
            params[param.name] = str(min(DATA.glob(f"{kind}.*")))
    return effect(kind, **params)
