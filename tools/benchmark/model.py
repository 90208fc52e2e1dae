"""Prints the modelled time of each stack on real GPUs, and of the compositor for the same work.

It takes two processes. The first is on RDNA 2's driver, which compiles and executes nothing. The
second draws each stack on each scene, and counts its fetches.
"""

from functools import cache, partial

from . import our_work, scenery, their_work, traffic
from .nodes import SAME_WORK
from .roofline import CARDS, RX_6600, Card, Work
from .stacks import Row
from .tables import heading, row

_COMPARED_ON = "Night street"


def compile_all(rows: list[Row], heights: list[int]) -> None:
    for height in heights:
        blank = traffic.blank_view(height)
        for each in rows:
            for planned in our_work.plan(each, blank):
                planned.code()
    for each in rows if heights[0] == their_work.HEIGHT else ():
        for nodes in SAME_WORK.get(each.name, ()):
            their_work.dispatches(nodes)


def report(rows: list[Row], heights: list[int], lists_passes: bool) -> None:
    """The first height is given in full, and the others for one card."""
    height, *other_heights = heights
    works = _on_each_scene(rows, height, set())
    alike = {each for each, found in works.items() if len(set(map(tuple, found.values()))) == 1}
    other_works = [_on_each_scene(rows, x, alike) for x in other_heights]
    heading(
        f"Modelled at {height}p, ms",
        *(f"{RX_6600.name}: {scene.lower()}" for scene in scenery.SCENES),
        *(card.name for card in CARDS[1:]),
        *(f"{RX_6600.name} at {x}p" for x in other_heights),
    )
    for each, found in works.items():
        cards = (_at_worst(card, found) for card in CARDS[1:])
        sizes = (_at_worst(RX_6600, x[each]) for x in other_works)
        row(each.name, *map(RX_6600.milliseconds, found.values()), *cards, *sizes)
    if height == their_work.HEIGHT:
        compared = {each.name: found[_COMPARED_ON] for each, found in works.items()}
        _beside_the_compositor(compared, lists_passes)
    for each, found in works.items() if lists_passes else ():
        scene = max(found, key=lambda name, found=found: RX_6600.milliseconds(found[name]))
        _list_passes(f"{each.name}, {scene.lower()}", found[scene])


def _on_each_scene(
    rows: list[Row], height: int, alike: set[Row]
) -> dict[Row, dict[str, list[Work]]]:
    """The rows that are `alike` on all scenes are run on only one."""
    blank = traffic.blank_view(height)
    plans = {each: our_work.plan(each, blank) for each in rows}
    works: dict[Row, dict[str, list[Work]]] = {each: {} for each in rows}
    for scene in scenery.SCENES:
        view = cache(partial(scenery.view_of, scene, height))
        for each, passes in plans.items():
            if each not in alike or not works[each]:
                works[each][scene] = our_work.work(each, passes, scene, view)
    return works


def _at_worst(card: Card, by_scene: dict[str, list[Work]]) -> float:
    return max(map(card.milliseconds, by_scene.values()))


def _beside_the_compositor(ours: dict[str, list[Work]], lists_passes: bool) -> None:
    picture = cache(lambda: scenery.view_of(_COMPARED_ON, their_work.HEIGHT).color)
    names = [name for name in ours if name in SAME_WORK]
    if not names:
        return
    choices = {name: [their_work.work(x, picture) for x in SAME_WORK[name]] for name in names}
    plain = their_work.work(their_work.nothing, picture)
    heading(
        f"Modelled at {their_work.HEIGHT}p, beside the compositor",
        *(f"{card.name}: {x}" for card in CARDS[:2] for x in ("PostFX ms", "compositor ms")),
        f"Times as fast on the {RX_6600.name}",
    )
    for name in names:
        times = []
        for card in CARDS[:2]:
            theirs = min(map(card.milliseconds, choices[name])) - card.milliseconds(plain)
            times += [card.milliseconds(ours[name]), theirs]
        row(name, *times, f"{times[1] / times[0]:.1f}")
    for name in names if lists_passes else ():
        _list_passes(f"The compositor's {name}", min(choices[name], key=RX_6600.milliseconds))


def _list_passes(title: str, passes: list[Work]) -> None:
    heading(
        title, "MB", "Million fetches", "Million instructions", f"µs, {RX_6600.name}", "Bound by"
    )
    for work in passes:
        bounds = RX_6600.bounds(work)
        amounts = (work.bytes / 1e6, work.fetches / 1e6, work.instructions / 1e6)
        row(work.name, *amounts, 1000 * RX_6600.milliseconds([work]), max(bounds, key=bounds.get))
