"""The commands that list what is stored."""

import json
import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated

import typer

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli import inputs, rereading, showing
from stilltrue.adapters.entrypoints.cli.inputs import flag, text_option, when
from stilltrue.adapters.entrypoints.json_shape import to_json
from stilltrue.adapters.files.parsing import parse_fields
from stilltrue.application.ports.storage import Entry
from stilltrue.application.queries.namespaces import unknown_namespace
from stilltrue.application.results import Memory, Observation, Refusal
from stilltrue.application.store import Store
from stilltrue.application.wording import one_line
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import Stance, Status

POLL_SECONDS = 0.5

Limit = Annotated[int | None, text_option("N", "Show no more than this many.")]
After = Annotated[str | None, text_option("ID", "Start after this one: the last of a page.")]
Statuses = Annotated[
    list[str] | None,
    text_option("WORD", f"Only this status; may be repeated: {', '.join(Status)}."),
]
OneStance = Annotated[str | None, text_option("WORD", f"Only this stance: {', '.join(Stance)}.")]
SourceContains = Annotated[
    str | None, text_option("TEXT", "Only from sources with this in their name, in any case.")
]


def recall(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="A question, or a few words.")],
    limit: Annotated[int, text_option("N", "The most memories to serve.")] = 10,
    as_of: inputs.AsOf = None,
    known_at: inputs.KnownAt = None,
    day_first: inputs.DayFirst = None,
    budget: Annotated[int | None, text_option("N", "The most characters to print.")] = None,
    dates: Annotated[
        bool, flag("--dates/--no-dates", "Say when each was said and confirmed.")
    ] = True,
    where: inputs.Where = None,
    floor: Annotated[
        bool, typer.Option(help="With no floor, the closest are served however far they are.")
    ] = True,
    db: c.Db = c.DB,
    namespace: Annotated[
        list[str] | None, text_option("NAME", "The namespace to search; may be repeated.")
    ] = None,
    judge: c.JudgeName = None,
    reader: c.ReaderName = None,
    as_json: c.Json = False,
) -> None:
    """Print the live memories that answer a query, ready for a prompt.

    Example: stilltrue recall "when do we deploy?"
    """
    first, *others = namespace or [c.NAMESPACE]
    with c.open_store(db, first, c.choice(judge, reader)) as store:
        for name in others:
            if not store.within(name).log(limit=1):
                raise unknown_namespace(name, store.namespaces())
        found = store.recall(
            query,
            limit,
            as_of=when(as_of, day_first),
            known_at=when(known_at, day_first),
            floor=floor,
            where=parse_fields(where or ()),
            namespaces=[first, *others],
        )
    rendered = found.render(budget, dates=dates)
    if as_json:
        c.say_json({**to_json(found), "rendered": rendered})
    elif rendered:
        c.say(rendered)
    else:
        c.note("No memory fits in that budget." if found.memories else "No memories found.")
    c.fail_if(found.error)


def ls(
    status: Statuses = None,
    everything: Annotated[bool, flag("--all", "Retired memories too.")] = False,
    stance: OneStance = None,
    source: Annotated[str | None, text_option("NAME", "Only from this source.")] = None,
    source_contains: SourceContains = None,
    where: inputs.Where = None,
    as_of: inputs.AsOf = None,
    known_at: inputs.KnownAt = None,
    day_first: inputs.DayFirst = None,
    limit: Limit = None,
    after: After = None,
    newest_first: Annotated[bool, flag("--newest-first", "Reverse the order.")] = False,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """List the live memories, oldest first.

    Example: stilltrue ls --as-of 2026-03-01
    """
    with c.open_store(db, namespace) as store:
        found = store.memories(
            status or (list(Status) if everything else None),
            stance=stance,
            source=source,
            source_contains=source_contains,
            where=parse_fields(where or ()),
            as_of=when(as_of, day_first),
            known_at=when(known_at, day_first),
            limit=limit,
            after=after,
            newest_first=newest_first,
        )
    if as_json:
        c.say_json(found)
    elif found:
        c.say(*listing(found, when(as_of, day_first) or when(known_at, day_first)))
        _offer_more(found, limit)
    else:
        c.say("No memories.")


def pins(db: c.Db = c.DB, namespace: c.Namespace = c.NAMESPACE, as_json: c.Json = False) -> None:
    """List the pinned memories, which every recall serves.

    Example: stilltrue pins
    """
    with c.open_store(db, namespace) as store:
        found = store.pins()
    if as_json:
        c.say_json(found)
    else:
        c.say(*(listing(found, None) if found else ["Nothing is pinned."]))


def search(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="A question, or a few words.")],
    limit: Annotated[int, text_option("N", "Show no more than this many.")] = 20,
    status: Statuses = None,
    stance: OneStance = None,
    kind: Annotated[str | None, text_option("KIND", "Only this kind, such as remark.")] = None,
    source_contains: SourceContains = None,
    as_of: inputs.AsOf = None,
    day_first: inputs.DayFirst = None,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """List the memories that match some words, retired ones too.

    Example: stilltrue search deploys --status superseded
    """
    then = when(as_of, day_first)
    with c.open_store(db, namespace) as store:
        found = store.search(
            query,
            limit,
            status=status,
            stance=stance,
            kind=kind,
            source_contains=source_contains,
            as_of=then,
        )
    if as_json:
        c.say_json(found)
    elif found:
        c.say(*listing(found, then))
    else:
        c.say("No memory matches.")


def listing(memories: Sequence[Memory], now: datetime | None = None) -> list[str]:
    """A table of memories, with their ages at `now`. An unsettled one comes with its excerpt."""
    rows = [showing.headings("ID", "STATE", "SAID", "CONFIRMED", "MEMORY")]
    for memory in memories:
        said = showing.age(memory.at, now)
        confirmed = showing.age(memory.confirmed_at, now) if memory.confirmed_at else "-"
        text = showing.text_of(memory)
        rows.append([c.short(memory.id), showing.state(memory), said, confirmed, text])
        if memory.stance is not Stance.SETTLED and memory.excerpt not in (None, "", memory.text):
            rows.append(["", "", "", "", f"excerpt: {showing.quoted(memory.excerpt)}"])
        rows += (["", "", "", "", showing.note_line(note)] for note in memory.notes)
    return showing.table(rows)


def review(
    rejected: Annotated[
        bool, flag("--rejected", "List the statements that admission turned away instead.")
    ] = False,
    reader: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Have this reader go over each doubt, and settle those that it can: "
            "chat, a URL, a command line or local.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, flag("--dry-run", "Show what --reader would do, and change nothing.")
    ] = False,
    all_namespaces: inputs.AllNamespaces = False,
    limit: Limit = None,
    after: After = None,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """List the memories that wait for a person, with the evidence against each.

    It shows text from untrusted sources, so keep its output from agents.

    Example: stilltrue review
    """
    if rejected and all_namespaces:
        raise InvalidInput("--rejected lists one namespace at a time.")
    if dry_run and reader is None:
        raise InvalidInput("--dry-run needs a --reader.")
    if reader is not None:
        if rejected or (after and all_namespaces):
            raise InvalidInput("--reader takes no --rejected, and --after in one namespace only.")
        with c.open_store(db, namespace, c.choice(None, reader), waits=all_namespaces) as store:
            stores = list(map(store.within, store.namespaces())) if all_namespaces else [store]
            rereading.review_with(
                stores, store.reader, dry_run=dry_run, limit=limit, after=after, as_json=as_json
            )
        return
    found: Sequence[Memory | Refusal]
    with c.open_store(db, namespace, waits=all_namespaces) as store:
        if rejected:
            found = store.rejections(limit=limit, after=after)
            waiting = 0
        else:
            names = store.namespaces() if all_namespaces else [store.namespace]
            found = store.review(limit=limit, after=after, namespaces=names)
            waiting = sum(store.within(name).pending() for name in names)
    if as_json:
        c.say_json(found)
        return
    for each in found:
        lines = _refusal(each) if isinstance(each, Refusal) else _doubts(each, all_namespaces)
        c.say(*lines, "")
    if rejected:
        c.say(f"{c.count(len(found), 'statement')} rejected.")
    elif found:
        c.say(f"{c.count(len(found), 'memory')} to decide: `stilltrue keep ID`, or `retire ID`.")
    else:
        c.say("Nothing to review.")
    if waiting:
        c.say(f"{c.count(waiting, 'record')} not judged yet: run `stilltrue catch-up`.")
    _offer_more(found, limit)


def observations(
    limit: Limit = None,
    after: After = None,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """List the observations, oldest first.

    It shows text from untrusted sources, so keep its output from agents.

    Example: stilltrue observations --limit 20
    """
    with c.open_store(db, namespace) as store:
        found = store.observations(limit=limit, after=after)
    rows = [
        [
            c.short(observation.id),
            f"{observation.at:%Y-%m-%d}",
            showing.who(observation.source, observation.speaker, observation.trusted),
            showing.stored(observation.text),
        ]
        for observation in found
    ]
    if as_json:
        c.say_json(found)
    elif found:
        c.say(*showing.table([showing.headings("ID", "SAID", "FROM", "OBSERVATION"), *rows]))
        _offer_more(found, limit)
    else:
        c.say("No observations.")


def log(
    after: Annotated[int, text_option("POSITION", "Start after this position.")] = 0,
    follow: Annotated[
        bool, flag("--follow", "Wait for new events. With --json, print one on each line.")
    ] = False,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """Print the event log, in the order it was written.

    Example: stilltrue log --after 120 --follow --json
    """
    with c.open_store(db, namespace, waits=follow) as store:
        if as_json and not follow:
            c.say_json([entry for page in _pages(store, after, follow) for entry in page])
            return
        try:
            for page in _pages(store, after, follow):
                c.say(*(json.dumps(to_json(entry)) if as_json else _entry(entry) for entry in page))
        except KeyboardInterrupt:
            if not follow:  # Ctrl-C is the usual way to stop following.
                raise


def _pages(store: Store, after: int, follow: bool) -> Iterator[list[Entry]]:
    while (page := store.log(after)) or follow:
        if page:
            after = page[-1].position
            yield page
        else:
            time.sleep(POLL_SECONDS)


def _entry(entry: Entry) -> str:
    recorded = f"{entry.recorded_at:%Y-%m-%d %H:%M:%S}"
    what = type(entry.event).__name__ + (f" by {one_line(entry.by)}" if entry.by else "")
    return f"{entry.position:<5}  {recorded}  {c.short(entry.id)}  {what}"


def _doubts(memory: Memory, with_namespace: bool) -> list[str]:
    details = [
        f"disputed by {c.short(rival.id)}: {showing.quoted(rival.text)}" for rival in memory.rivals
    ]
    for concern in memory.concerns:
        if concern.evidence:
            details.append(f"evidence {showing.evidence_line(concern.evidence)}")
        details.append(c.paint(f"in review because {concern.reason}", dim=True))
    details += map(showing.note_line, memory.notes)
    if with_namespace:
        details.append(c.paint(f"in the namespace {memory.namespace}", dim=True))
    return showing.memory_lines([memory]) + [showing.UNDER_ID + line for line in details]


def _refusal(refusal: Refusal) -> list[str]:
    details = []
    if refusal.dropped:
        fault = "unsupported" if refusal.rejection == "unsupported" else "dropped"
        details.append(f"sentence: {showing.quoted(refusal.sentence)}")
        details.append(f"{fault}: {one_line(refusal.dropped)}")
    elif refusal.sentence:
        details.append(f"quote: {showing.quoted(refusal.sentence)}")
    head = f"{c.short(refusal.id)}  {c.paint(refusal.rejection, 'red')}"
    return [
        f"{head}  {showing.stored(refusal.text)}",
        *(showing.UNDER_ID + line for line in details),
    ]


def _offer_more(page: Sequence[Memory | Observation | Refusal], limit: int | None) -> None:
    if len(page) == limit:
        c.note(f"For the next page, add --after {page[-1].id[: c.SHORT_ID]}")
