"""Reads the components of a Volume profile or a Post Processing v2 profile."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from typing import Any

from ...files.game_engines.unity_yaml import Document
from ...host.errors import PostFXError
from ..report import Report
from .project import Project
from .settings import HDRP_LIGHTING, HDRP_SCRIPTS, URP_NOT_EXPORTED, URP_SCRIPTS, V2_SCRIPTS

_SCRIPTS = {"urp": URP_SCRIPTS | URP_NOT_EXPORTED, "hdrp": HDRP_SCRIPTS, "v2": V2_SCRIPTS}
_NAMES = {script: name for scripts in _SCRIPTS.values() for name, script in scripts.items()}
# Fields that URP's components of these names lack, for a fork whose scripts we don't know.
_HDRP_FIELDS = {
    "Bloom": "anamorphic",
    "Tonemapping": "toeStrength",
    "Vignette": "roundness",
    "DepthOfField": "focusMode",
    "Fog": "meanFreePath",
    "MotionBlur": "maximumVelocity",
    "ChromaticAberration": "spectralLut",
}


@dataclass
class Component:
    """One effect of a profile. It records which values were read, so the others can be reported."""

    name: str
    fields: dict[str, Any] = field(default_factory=dict)
    asked: set[str] = field(default_factory=set)

    @property
    def script(self) -> str:
        script = self.fields.get("m_Script")
        return text_of(script.get("guid")) if isinstance(script, dict) else ""

    def overridden(self) -> list[str]:
        states = ("m_OverrideState", "overrideState")
        parameters = ((name, x) for name, x in self.fields.items() if isinstance(x, dict))
        return [str(name) for name, x in parameters if any(x.get(key) == "1" for key in states)]

    def raw(self, name: str) -> Any:
        """Returns a value as the file has it, or None unless the profile overrides it."""
        self.asked.add(name)
        if name not in self.overridden():
            return None
        return self.fields[name].get("m_Value", self.fields[name].get("value", ""))

    def number(self, name: str, default: float) -> float:
        given = self.raw(name)
        return default if given is None else number_of(given, f"{self.name}.{name}")

    def choice(self, name: str, default: int, count: int) -> int:
        value = self.number(name, default)
        if value not in range(count):
            raise PostFXError(f"{self.name}.{name} must be from 0 to {count - 1}, not {value:g}")
        return int(value)

    def parts(self, name: str, letters: str, default: tuple[float, ...]) -> tuple[float, ...]:
        given = self.raw(name)
        if given is None:
            return default
        parts = given if isinstance(given, dict) else {}
        return tuple(number_of(parts.get(x), f"{self.name}.{name}.{x}") for x in letters)

    def texture(self, name: str) -> str:
        """Returns a texture's GUID, or ""."""
        given = self.raw(name)
        return text_of(given.get("guid")) if isinstance(given, dict) else ""

    def skip(self, *names: str) -> None:
        """Marks these values, or else all, as having no effect, so that they are not reported."""
        self.asked.update(names or self.overridden())


class Profile:
    """A profile's active components by name, and the render pipeline that it is for."""

    def __init__(self, documents: dict[str, Document], report: Report, project: Project) -> None:
        self._report, self._project = report, project
        self.documents, self.main_id = documents, _main_id(documents)
        main = documents[self.main_id]
        listed = main.fields.get("components", main.fields.get("settings"))
        self.components: dict[str, Component] = {}
        self.ids: dict[str, str] = {}  # of all that are listed, by name
        every = []
        for place, reference in enumerate(listed if isinstance(listed, list) else (), 1):
            file_id = text_of(reference.get("fileID")) if isinstance(reference, dict) else ""
            if file_id in documents:
                every.append(self._add(file_id, documents[file_id].fields))
            elif file_id != "0":
                report.left_out(
                    f"entry {place} of the profile's list", "the file has no such component"
                )
        self.pipeline = "v2" if "components" not in main.fields else _pipeline(every)

    def __getitem__(self, name: str) -> Component:
        """Returns a component. One that is missing or not active has only defaults."""
        found = self.components.get(name) or Component(name)
        found.asked.add("")
        return found

    def report_the_rest(self) -> None:
        for component in self.components.values():
            rest = [x for x in component.overridden() if x not in component.asked | {"enabled"}]
            if "" in component.asked and rest:
                what = f"{component.name}: {', '.join(rest)}"
                self._report.left_out(what, "PostFX has no such setting")
            elif rest and not _is_at_rest(component):
                self._report.left_out(component.name, _why_not_imported(component))

    def _add(self, file_id: str, fields: dict[str, Any]) -> Component:
        component = Component("", fields)
        name = component.name = _name_of(component, self._project)
        is_v2 = isinstance(switch := fields.get("enabled"), dict) and "overrideState" in switch
        if name in self.ids:
            self._report.left_out(name, "the profile lists it twice")
        elif fields.get("active") == "0" or (is_v2 and not component.number("enabled", 0)):
            self._report.left_out(name, "it is not active")
        else:
            self.components[name] = component
        self.ids.setdefault(name, file_id)
        return component


def _name_of(component: Component, project: Project) -> str:
    """Returns the name of a component's class. Many files have only the GUID of its script."""
    script, fields = component.script, component.fields
    own = text_of(fields.get("m_Name")).removesuffix("(Clone)")
    # Unity 6 writes "Assembly::Namespace.Class".
    in_full = text_of(fields.get("m_EditorClassIdentifier"))
    if name := _NAMES.get(script) or own or re.split("[:.]", in_full)[-1]:
        return name[:100]
    if source := script and project.find(script, (".cs",)):
        return source.stem
    listed = ", ".join(component.overridden()[:3])[:100]
    origin = f"the script {script[:32]}" if script else "a missing script"
    return f"{origin} that sets {listed}" if listed else origin


def _main_id(documents: dict[str, Document]) -> str:
    for file_id in documents.keys() & {"11400000"} or documents:
        fields = documents[file_id].fields
        if any(isinstance(fields.get(key), list) for key in ("components", "settings")):
            return file_id
    raise PostFXError("not a Volume profile or a Post Processing profile: it lists no components")


def text_of(given: Any) -> str:
    return given if isinstance(given, str) else ""


def number_of(given: Any, what: str, may_be_infinite: bool = False) -> float:
    try:
        value = float(text_of(given))
    except ValueError:
        value = math.nan
    if not (abs(value) < 1e30 or (may_be_infinite and math.isinf(value))):
        raise PostFXError(f"{what} must be a number, not {text_of(given)[:40]!r}")
    return value


def _pipeline(components: list[Component]) -> str:
    scripts = {each.script for each in components}
    known = (name for name in ("urp", "hdrp") if scripts & {*_SCRIPTS[name].values()})
    is_hdrp = any(_HDRP_FIELDS.get(each.name, "") in each.fields for each in components)
    return next(known, "hdrp" if is_hdrp else "urp")


def _why_not_imported(component: Component) -> str:
    if component.name in HDRP_LIGHTING:
        return "how the scene is lit and rendered, not an effect"
    return "PostFX does not import it"


def _is_at_rest(component: Component) -> bool:
    return any(component.raw(x) == "0" for x in ("intensity", "distance", "enable", "enabled"))
