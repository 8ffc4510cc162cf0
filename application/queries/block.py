"""What a recall found, and how it is laid out in a block of some size."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from attrs import evolve, field, frozen

from stilltrue.application.inputs import checked_count
from stilltrue.application.queries.render import doubts, excerpt_of, lines
from stilltrue.application.results import Memory, Neighbour
from stilltrue.application.wording import one_line
from stilltrue.domain import values

UNSETTLED = "Some of these memories are not settled."
EXCERPTS = (
    "Where one has an excerpt, the excerpt is the authority: keep its doubt and its attribution."
)
NO_PLAIN_FACT = "Don't state a marked memory as plain fact."
INCOMPLETE = "Some checks are unfinished, so this list may be incomplete."
MAY_ASK = "If it fits the conversation, you may ask the user:"


@frozen(kw_only=True)
class Recall:
    """The memories found, best first, then pins and standing instructions. All of those are live.

    `ended` are answers that are no longer so, and `order` has the ids of both, best first. `error`
    says why some may be `unchecked`, or missing. `questions` has at most one question for the user,
    whose answer would end the doubt about the line `question_for`.
    """

    memories: tuple[Memory, ...]
    ended: tuple[Memory, ...] = ()
    order: tuple[str, ...] = field(default=(), eq=False, repr=False)
    questions: tuple[str, ...] = ()
    question_for: str | None = None
    error: str | None = None

    def render(self, budget: int | None = None, *, dates: bool = True) -> str:
        """A block for a prompt, of at most `budget` characters. `dates` says when each was said.

        Memories go in whole, the best first, and a last line says how many were left out. Only the
        best match comes before that line. Up to half is kept for pins and standing instructions.
        A question is offered only with its line, and never in place of any of those.
        """
        places = {id: place for place, id in enumerate(self.order)}
        ranked = sorted([*self.memories, *self.ended], key=lambda x: places.get(x.id, len(places)))
        layout = _Layout(ranked, dates=dates, incomplete=bool(self.error))
        offer = " ".join([MAY_ASK, *map(one_line, self.questions)])
        doubted = {n for n, x in enumerate(ranked) if self.questions and x.id == self.question_for}
        whole = layout.block(range(len(ranked)), offer=offer if doubted else "")
        if budget is None or len(whole) <= checked_count("budget", budget, 0):
            return whole
        if not ranked:
            return ""
        best = layout.block([0], counted=False)
        if len(best) > budget:
            # The best match matters more than its neighbours, too.
            ranked[0] = evolve(ranked[0], before=(), after=())
            layout = _Layout(ranked, dates=dates, incomplete=bool(self.error))
            best = layout.block([0], counted=False)
        if len(best) <= budget < len(layout.block([0])):
            return best  # It matters more than the count of the others.
        shown = layout.within(budget)
        if doubted:
            fewer = layout.within(budget - len(offer) - 1)
            spared = {place for place in shown if place == 0 or _always_served(ranked[place])}
            if doubted | spared <= set(fewer):
                return layout.block(fewer, offer=offer)
        block = layout.block(shown)
        return block if len(block) <= budget else ""


class _Layout:
    """Writes out any choice of some memories, each of which is known by its place among them."""

    def __init__(self, memories: Sequence[Memory], *, dates: bool, incomplete: bool) -> None:
        self._memories, self._dates, self._incomplete = memories, dates, incomplete
        self._mixed = len({memory.namespace for memory in memories}) > 1

    def block(self, places: Sequence[int], *, counted: bool = True, offer: str = "") -> str:
        """The text for the memories at these `places`, after any warnings and the `offer`.

        If `counted`, a last line says how many memories were left out.
        """
        shown = [self._memories[place] for place in sorted(places)]
        found = []
        live = [memory for memory in shown if memory.status.live]
        if any(memory.unchecked or memory.planned_for or doubts(memory) for memory in live):
            about_excerpts = [EXCERPTS] if any(map(excerpt_of, live)) else []
            found.append(" ".join([UNSETTLED, *about_excerpts, NO_PLAIN_FACT]))
        if self._incomplete:
            found.append(INCOMPLETE)
        if offer:
            found.append(offer)
        for memory in _without_repeats(_with_each_note_once(_in_passages(shown))):
            found += lines(memory, dates=self._dates, namespace=self._mixed)
        if counted and len(shown) < len(self._memories):
            found.append(f"({len(self._memories) - len(shown)} more left out)")
        return "\n".join(found)

    def within(self, budget: int) -> list[int]:
        """The places of as many of the memories as fit in `budget` characters.

        Room goes to the best match; to what is always served, up to half of the budget; to the
        other answers, best first; and to the rest of what is always served.
        """

        def fits(places: Sequence[int]) -> bool:
            return len(self.block(places)) <= budget

        if fits(range(len(self._memories))):
            return list(range(len(self._memories)))
        shown = [0] if fits([0]) else []
        always = [place for place, memory in enumerate(self._memories) if _always_served(memory)]

        def add_always(room: int) -> None:
            for place in always:
                size = len("\n".join(lines(self._memories[place], dates=self._dates))) + 1
                if place not in shown and size <= room and fits([*shown, place]):
                    shown.append(place)
                    room -= size

        add_always(budget // 2)
        answers = sorted(set(range(len(self._memories))).difference(always, shown))
        count = bisect_left(
            range(len(answers)), True, key=lambda n: not fits(shown + answers[: n + 1])
        )
        shown += answers[:count]
        add_always(budget)
        return shown


def _always_served(memory: Memory) -> bool:
    return memory.pinned or memory.kind == values.INSTRUCTION


def _in_passages(memories: Sequence[Memory]) -> list[Memory]:
    """The same order, but with statements that were said one after another put together again."""
    places: dict[str | None, int] = {memory.id: place for place, memory in enumerate(memories)}
    following: dict[int, int] = {}
    preceding: dict[int, int] = {}
    for memory in memories:
        pairs: list[tuple[str | None, str | None]]
        pairs = [(each.id, memory.id) for each in memory.before[-1:]]
        pairs += [(memory.id, each.id) for each in memory.after[:1]]
        for first, second in pairs:
            if first in places and second in places:
                following.setdefault(places[first], places[second])
                preceding.setdefault(places[second], places[first])
    ordered: list[int] = []
    for place in range(len(memories)):
        passage = [place]
        while preceding.get(passage[0], place) not in passage:
            passage.insert(0, preceding[passage[0]])
        while following.get(passage[-1], place) not in passage:
            passage.append(following[passage[-1]])
        ordered += passage
    return [memories[place] for place in dict.fromkeys(ordered)]


def _with_each_note_once(memories: Sequence[Memory]) -> list[Memory]:
    """Each memory, less the notes that are one of these lines, or stand under an earlier one."""
    shown = {(memory.text.strip(), memory.speaker) for memory in memories}
    found = []
    for memory in memories:
        notes = tuple(note for note in memory.notes if (note.text, note.speaker) not in shown)
        shown.update((note.text, note.speaker) for note in notes)
        found.append(memory if notes == memory.notes else evolve(memory, notes=notes))
    return found


def _without_repeats(memories: Sequence[Memory]) -> Iterator[Memory]:
    """Each memory, less the words around it that the block shows anyway."""
    shown = {memory.text for memory in memories}
    shown.update(note.text for memory in memories for note in memory.notes)
    just_above = ""

    def new(neighbours: Sequence[Neighbour], excerpt: str) -> list[Neighbour]:
        """The neighbours, nearest first, up to the first that the block already shows."""
        found = []
        for each in neighbours:
            if each.text in shown or each.text in excerpt:
                break
            shown.add(each.text)
            found.append(each)
        return found

    for memory in memories:
        excerpt = excerpt_of(memory) or ""
        before, after = new(memory.before[::-1], excerpt)[::-1], new(memory.after, excerpt)
        context = memory.context
        nearby = " ".join([just_above, *(each.text for each in before)])
        # A few words are the statement's own subject, and a question is what it is the answer to.
        needs_repeating = context and (len(context.split()) < 4 or context.endswith("?"))
        is_nearby = f" {context} " in f" {nearby} "
        if is_nearby or (not needs_repeating and (before or context in shown)):
            context = None
        if context:
            shown.add(context)
        just_above = " ".join([memory.context or "", memory.text, *(each.text for each in after)])
        yield evolve(memory, context=context, before=tuple(before), after=tuple(after))
