"""The `#pragma` lines with which a shader picks its color space and declares its passes."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..host.errors import PostFXError
from ..pipeline import Space
from .code import Code
from .language.arithmetic import number
from .limits import ENDLESS, MAX_PASSES
from .params import check_name

_STANDARD_PRAGMAS = ("optimize", "debug", "STDGL", "once")


@dataclass(frozen=True)
class PassDeclaration:
    """A `#pragma pass`: a function that runs first, at a share of the frame's size."""

    name: str
    scale: float = 1.0
    is_precise: bool = False
    line: int = 1


@dataclass
class Pragmas:
    """All that a shader's `#pragma` lines declare."""

    space: Space
    passes: dict[str, PassDeclaration] = field(default_factory=dict)
    memory: float = ENDLESS
    has_own_alpha: bool = False


def read_pragmas(code: Code, space: Space, known: tuple[str, ...]) -> Pragmas:
    """Reads the pragmas, and refuses any that is not `known`. `space` is the default."""
    pragmas = Pragmas(space)
    for text, line in code.pragmas:
        keyword, *words = text.split() or [""]
        try:
            if keyword in known:
                _read(pragmas, keyword, words, line)
            elif not keyword.startswith(_STANDARD_PRAGMAS):
                raise PostFXError(f"#pragma takes {' or '.join(known)} here, not {keyword!r:.40}")
        except PostFXError as error:
            code.refuse(line, str(error))
    return pragmas


def _read(pragmas: Pragmas, keyword: str, words: list[str], line: int) -> None:
    if keyword == "space":
        spaces = [space.value for space in Space]
        if len(words) != 1 or words[0] not in spaces:
            raise PostFXError(f"#pragma space takes one of {', '.join(spaces)}")
        pragmas.space = Space(words[0])
    elif keyword == "memory":
        pragmas.memory = min(max(number(" ".join(words)), 0), ENDLESS)
    elif keyword == "alpha":
        pragmas.has_own_alpha = True
    else:
        declaration = _pass(words, line)
        if declaration.name in pragmas.passes:
            raise PostFXError(f"the pass {declaration.name} is declared twice")
        pragmas.passes[declaration.name] = declaration
        if len(pragmas.passes.keys() | {"effect"}) > MAX_PASSES:
            raise PostFXError(f"more than the limit of {MAX_PASSES} passes")


def _pass(words: list[str], line: int) -> PassDeclaration:
    if not words:
        raise PostFXError("#pragma pass takes a function's name, and may add a size and precise")
    size = " ".join(word for word in words[1:] if word != "precise")
    scale = number(size) if size else 1.0
    if not 0 < scale <= 1:
        raise PostFXError(f"the size of a pass is above 0 and at most 1, not {scale:g}")
    return PassDeclaration(check_name(words[0]), scale, "precise" in words[1:], line)
