"""Which memories stay in a block that has no room for them all."""

from bisect import bisect_left
from collections.abc import Callable, Sequence


def kept(
    sizes: Sequence[int], always: Sequence[int], budget: int, fits: Callable[[list[int]], bool]
) -> list[int]:
    """The places of the memories to show, in order. `fits` tries some against the budget.

    Room goes to the best match, which is at place 0; to what is `always` served, up to half of the
    budget; to the other answers, best first; and to the rest of what is always served.
    """
    shown = [0] if fits([0]) else []

    def add_always(room: int) -> None:
        for place in always:
            if place not in shown and sizes[place] <= room and fits([*shown, place]):
                shown.append(place)
                room -= sizes[place]

    add_always(budget // 2)
    answers = sorted(set(range(len(sizes))).difference(always, shown))
    count = bisect_left(
        range(len(answers)), True, key=lambda last: not fits(shown + answers[: last + 1])
    )
    shown += answers[:count]
    add_always(budget)
    return sorted(shown)
