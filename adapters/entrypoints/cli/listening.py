"""The `listen` command."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import typer

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli import importing, inputs, previewing, showing
from stilltrue.adapters.files.conversations import read_chats, read_conversations
from stilltrue.application.results import Heard
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.rules.settlement import Action
from stilltrue.domain.turns.hearing import Skip

SHOWN = 50
"""The most memories that are listed under one heading."""
_SKIPS = {
    Skip.ERASED: "in the place of an erased turn",
    Skip.RETRY: "taken for a retry",
    Skip.UNKNOWN_KIND: "of an unknown kind",
}


def listen(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="A copied chat, messages as JSON or JSON Lines, an export, or -.",
        ),
    ],
    key: Annotated[
        str | None, inputs.text_option("NAME", "Names the conversation, so it may be sent again.")
    ] = None,
    user: Annotated[
        list[str] | None,
        inputs.text_option("NAME", "Who the user is, among people. May be repeated."),
    ] = None,
    dry_run: Annotated[
        bool, inputs.flag("--dry-run", "Show the turns and who the user is; store nothing.")
    ] = False,
    again: Annotated[bool, inputs.flag("--again", "Also hear turns that were retracted.")] = False,
    source: inputs.Source = "chat",
    at: inputs.At = None,
    speaker: inputs.Speaker = None,
    trusted: inputs.Trusted = True,
    authority: inputs.Authority = 0,
    organisation: inputs.Organisation = None,
    metadata: inputs.Fields = None,
    forget: Annotated[
        bool, typer.Option("--forget/--no-forget", help="Carry out the user's orders to forget.")
    ] = True,
    defer: inputs.Defer = False,
    encoding: inputs.Encoding = "utf-8",
    day_first: inputs.DayFirst = None,
    keep_remarks: c.KeepRemarks = None,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    judge: c.JudgeName = None,
    reader: c.ReaderName = None,
    as_json: c.Json = False,
) -> None:
    """Hear a chat: keep what the user tells, and retire what it makes stale.

    Example: stilltrue listen conversations.json
    """
    if dry_run:
        chats = read_chats(file, encoding, users=user or (), day_first=day_first, tell=c.note)
        previewing.show(chats, as_json=as_json)
        return
    conversations = read_conversations(
        file, encoding, users=user or (), day_first=day_first, tell=c.note
    )
    if key is not None and len(conversations) > 1:
        raise InvalidInput(f"A key names one conversation, and {file} has {len(conversations):,}.")
    said, fields = inputs.said(at, day_first), inputs.fields(metadata)
    turns = [sum(message.role == "user" for message in each.messages) for each in conversations]
    in_stages = sum(turns) > importing.AT_ONCE and not defer
    results: list[Heard] = []
    with (
        c.open_store(
            db, namespace, c.choice(judge, reader), create=True, keep_remarks=keep_remarks
        ) as store,
        c.progress("Listening") as tick,
    ):

        def count_turns(done: int, _: int) -> None:
            in_earlier_conversations = sum(turns[: len(results)])
            tick(in_earlier_conversations + done, sum(turns))

        for each in conversations:
            a_model_failed = any(earlier.error for earlier in results)
            heard = store.listen(
                each.messages,
                at=said,
                speaker=speaker,
                source=source,
                key=key or each.key,
                trusted=trusted,
                authority=authority,
                organisation=organisation,
                metadata=fields,
                forget=forget and not each.among_people,
                instructions=not each.among_people,
                defer=defer or in_stages or a_model_failed,
                again=again,
                progress=count_turns,
            )
            results.append(heard)
            count_turns(0, 0)
        if in_stages:
            results = [importing.finish(store, results, tick)]
        kept = {memory.id: store.get(memory.id) for heard in results for memory in heard.memories}
    to_forget = {memory.id: memory for heard in results for memory in heard.forget}
    whole = Heard(
        memories=tuple(kept.values()),
        reports=tuple(report for heard in results for report in heard.reports),
        pending=sum(heard.pending for heard in results),
        forget=tuple(to_forget.values()),
        forgotten=tuple(each for heard in results for each in heard.forgotten),
        questions=tuple(each for heard in results for each in heard.questions),
        retracted=tuple(each for heard in results for each in heard.retracted),
        skipped=tuple(each for heard in results for each in heard.skipped),
        unread=tuple(each for heard in results for each in heard.unread),
        error=next((heard.error for heard in results if heard.error), None),
    )
    if as_json:
        c.say_json(whole)
    else:
        c.say(*summary(whole))
        if len(conversations) == 1 and whole.reports:
            first = whole.reports[0].observation_id or ""
            c.note(f"To take it all back: stilltrue retract --import {first[:8]}")
    c.fail_if(whole.error)


def summary(heard: Heard) -> list[str]:
    """What was kept, what that changed, and what the user wants forgotten."""
    reasons = Counter(each.reason for each in heard.skipped)
    skipped = [f"Skipped {c.count(n, 'message')} {_SKIPS[why]}." for why, n in reasons.items()]
    if not heard.reports:
        return ["No new turn of the user's: nothing was stored.", *skipped]
    verdicts = [verdict for report in heard.reports for verdict in report.verdicts]
    changes = [verdict for verdict in verdicts if verdict.action.changes]
    noted = [verdict for verdict in verdicts if verdict.action is Action.NOTE]
    counts = f"{c.count(len(heard.reports), 'new turn')}, {c.count(len(heard.memories), 'memory')}"
    lines = [f"Heard {counts} kept.", *_some(showing.memory_lines(heard.memories, indent="  "))]
    if changes:
        lines += ["Changed:", *_some([showing.verdict(each) for each in changes])]
    if noted:
        lines += ["May have changed:", *_some([showing.verdict(each) for each in noted])]
    if heard.unread:
        lines.append("Not judged, so whatever this makes stale may still be served:")
        lines += _some([f"  {showing.quoted(each)}" for each in heard.unread])
    if heard.retracted:
        lines.append("Retracted, since a message with the same id no longer says so:")
        lines += _some(showing.memory_lines(heard.retracted, indent="  "))
    if heard.forgotten:
        lines.append("Forgotten, which `stilltrue undo ID` takes back:")
        lines += _some(showing.memory_lines(heard.forgotten, indent="  "))
    done = {memory.id for memory in heard.forgotten}
    if left := [memory for memory in heard.forget if memory.id not in done]:
        lines.append("Asked to be forgotten, for which use `stilltrue forget ID` or `erase ID`:")
        lines += _some(showing.memory_lines(left, indent="  "))
    if heard.questions:
        lines += ["To ask the user:", *_some([f"  {each}" for each in heard.questions])]
    if heard.forgotten and not (changes or heard.pending):
        return [*lines, *skipped]  # The tally would say that nothing changed.
    return [*lines, *skipped, showing.tally(heard.reports)]


def _some(items: Sequence[str]) -> list[str]:
    """The first `SHOWN` of these lines, and a count of any others."""
    lines = list(items[:SHOWN])
    if len(items) > SHOWN:
        lines.append(f"  and {len(items) - SHOWN:,} more, which --json lists")
    return lines
