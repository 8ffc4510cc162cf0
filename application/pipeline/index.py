"""Embeds the records that wait for it, and makes probes: the vectors and words to search by."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.ports.language import Language, Passage
from stilltrue.application.ports.screen import same_model
from stilltrue.application.ports.storage import Kind, Probe, Texts
from stilltrue.application.queries.view import ended_text
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.application.wording import in_context, words
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.errors import Error, ModelError, StorageError

BATCH = 256

Wording = list[list[str]]
"""For each passage of a record: its text, then any other wordings of it that get a vector."""


def wording(context: Context, work: UnitOfWork, id: str) -> Wording:
    """The texts to embed for a memory or an observation, grouped by passage.

    A memory is one passage: its text alone and, where they apply, after its speaker's name, its
    question and what it replaced. Each passage of an observation comes whole and by sentence.
    """
    state, texts = work.find(id), work.texts(id)
    spelled = partial(
        in_context, context=texts.get("context"), organisation=texts.get("organisation")
    )
    if isinstance(state, MemoryState):
        text = spelled(texts.get("text", ""))
        roots = sorted(ended_text(work, topic) for topic in state.topics() if topic)
        variants, speaker = [text], texts.get("speaker")
        if context.language.needs_speaker(text, speaker):
            variants.append(f"{speaker}: {text}")
        if asked := texts.get("asked"):
            variants.append(f"{asked} {text}")
        return [[*variants, *(f"{root} {text}" for root in roots[:3] if root)]]
    text = own_words(context, work.observation(id), texts)
    return passage_wording(context.language.passages(text), text, spelled)


def terms_of(language: Language, work: UnitOfWork, id: str) -> list[str]:
    """A memory's terms: those of its text, its speaker, its context and what it replaced."""
    texts = work.texts(id)
    own = [texts.get(slot, "") for slot in ("speaker", "context", "asked", "text")]
    topics = sorted(filter(None, work.memory(id).topics()))[:3]
    return language.terms(" ".join([*own, *(ended_text(work, topic) for topic in topics)]))


def passage_wording(
    passages: Sequence[Passage], text: str, spelled: Callable[[str], str]
) -> Wording:
    """The texts to embed for each passage: itself and each sentence, rewritten by `spelled`."""
    return [
        list(dict.fromkeys(spelled(run.read(text)) for run in [passage, *passage.runs(1)]))
        for passage in passages
    ]


def own_words(context: Context, observation: ObservationState, texts: Texts) -> str:
    """An observation's text, with blanks for an e-mail's quoted history, headers and signature."""
    text, origin = texts.get("text", ""), observation.origin
    if origin.memory_id or origin.turn_id:
        return text
    return context.language.new_words(text, texts.get("speaker"))


def probes(context: Context, parts: Wording) -> list[Probe]:
    """Make a `Probe` for each passage: a vector for each of its wordings, and their words."""
    texts = list(dict.fromkeys(text for part in parts for text in part))
    try:
        vectors = context.screen.embed(texts)
    except Error:
        raise
    except Exception as error:
        raise ModelError(f"The screen {context.screen.name} failed: {error!r}") from error
    if len(vectors) != len(texts):
        raise ModelError(f"The screen gave {len(vectors)} vectors for {len(texts)} texts.")
    of = dict(zip(texts, vectors, strict=True))
    return [Probe([of[text] for text in part], words(" ".join(part))) for part in parts]


def stored_probes(context: Context, id: str) -> list[Probe]:
    """A record's probes, from the vectors that were stored for it where there are any."""
    with context.reading() as work:
        parts, vectors = wording(context, work, id), work.stored.vectors(id)
    if len(vectors) != len(parts):
        return probes(context, parts)
    return [Probe(v, words(" ".join(part))) for v, part in zip(vectors, parts, strict=True)]


def index(
    context: Context,
    kind: Kind,
    *,
    ids: Sequence[str] | None = None,
    most: int | None = None,
    progress: Callable[[int], None] | None = None,
) -> bool:
    """Embed the waiting records of one kind, up to about `most`. Return whether none is left."""
    done = 0
    while True:
        with context.reading() as work:
            screen = work.stored.screen()
            waiting = work.stored.unindexed(kind, BATCH, ids)
            current = screen == context.screen.name or (screen is None and not waiting)
            if current and not waiting:
                return True
            if context.storage.read_only or (most is not None and done >= most):
                return False
            work.load(waiting)
            count, waiting = len(waiting), waiting | _twins(work, waiting)
            wordings = {each: wording(context, work, each) for each in waiting if current}
            memories = filter(work.find_memory, wordings)
            terms = {id: frozenset(terms_of(context.language, work, id)) for id in memories}
        if current:
            _embed(context, waiting, wordings, terms)
            done += count
            if progress:
                progress(done)
        else:
            _adopt_screen(context)


def searchable(context: Context) -> bool:
    """Embed the new memories for a read, and say whether all then have this screen's vectors.

    Embedding a store again for another screen is left to the backlog.
    """
    with context.reading() as work:
        if work.stored.screen() not in (None, context.screen.name) or work.stored.converting():
            return False
    return index(context, Kind.MEMORY)


def screen_conflict(context: Context, stored: str | None) -> str | None:
    """Why this process may not replace the vectors of the screen named `stored`, if it may not.

    Otherwise a process that merely lacks a setting would undo the work of one that has it.
    """
    if stored is None or context.screen_is_chosen or same_model(stored, context.screen.name):
        return None
    return (
        f"The namespace was embedded with {stored}, but this process has {context.screen.name}. "
        "Open it with that screen. To embed it again, name another in screen= or STILLTRUE_SCREEN."
    )


def _twins(work: UnitOfWork, ids: Iterable[str]) -> dict[str, int]:
    """The observations that hold these memories' own words, and that also wait to be embedded.

    They have the same text, so to embed them in the same batch costs nothing.
    """
    memories = filter(None, map(work.find_memory, ids))
    own = [said.observation_id for x in memories if not x.origin.derived for said in x.sayings]
    waiting = work.stored.unindexed(Kind.OBSERVATION, len(own), [id for id in own if id])
    work.load(waiting)
    return waiting


def _adopt_screen(context: Context) -> None:
    with context.storage.write(context.namespace) as writer:
        if refusal := screen_conflict(context, writer.screen()):
            raise ModelError(refusal)
        if writer.screen() != context.screen.name:
            writer.repair_index(screen=context.screen.name)


def _embed(
    context: Context,
    stamps: dict[str, int],
    wordings: dict[str, Wording],
    terms: dict[str, frozenset[str]],
) -> None:
    made: Sequence[Probe] = probes(context, [p for parts in wordings.values() for p in parts])
    each = iter(made)
    with context.storage.write(context.namespace) as writer:
        for id, parts in wordings.items():
            own = islice(each, len(parts))
            writer.index(id, stamps[id], [evolve(x, terms=terms.get(id, frozenset())) for x in own])


def index_memories(context: Context) -> None:
    """Index every memory, so that a check misses none."""
    if not index(context, Kind.MEMORY):
        raise StorageError("Some memories aren't indexed yet, and the store is read-only.")
