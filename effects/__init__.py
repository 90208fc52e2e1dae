"""The effects, by type. Each module here declares one `EFFECT`; nothing else lists them."""

from __future__ import annotations

import importlib
import pkgutil

from ..pipeline import Category, Effect


def _bundled() -> dict[str, Effect]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.ispkg)
    modules = (importlib.import_module(f".{name}", __name__) for name in names)
    return {module.EFFECT.type: module.EFFECT for module in modules}


EFFECTS: dict[str, Effect] = _bundled()


def by_category() -> dict[Category, list[Effect]]:
    """Returns the effects of each category that has any, sorted by label."""
    effects = sorted(EFFECTS.values(), key=lambda effect: effect.label)
    groups = {category: [x for x in effects if x.category is category] for category in Category}
    return {category: group for category, group in groups.items() if group}
