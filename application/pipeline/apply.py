"""Stores a reading's findings, and whatever `rules/effects` says follows, in one transaction."""

from collections.abc import Sequence
from typing import NamedTuple

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.pipeline.refold import refold
from stilltrue.application.pipeline.shortlist import owed
from stilltrue.application.ports.language import ListItem, Words
from stilltrue.application.ports.reader import Finding
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.application.wording import in_context, words
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import ObservationState
from stilltrue.domain.dates import temporary
from stilltrue.domain.rules.decisions import unseen_by
from stilltrue.domain.rules.settlement import Voice
from stilltrue.domain.rules.validity import partners
from stilltrue.domain.sayings import CONTESTING, claim_of, evidence_stance
from stilltrue.domain.values import Span, digest


class Check(NamedTuple):
    """The findings on one observation, whose own words are `text`, and the note of its check."""

    text: str
    findings: Sequence[Finding]
    note: e.Checked


def apply(context: Context, work: UnitOfWork, id: str, check: Check) -> list[str]:
    """Record an observation's findings and their effects, less any that another worker recorded.

    Return the memories that now wait for a check of their own, such as new successors.
    """
    observation, note = work.observation(id), check.note
    if not observation.usable or (note.complete and observation.checked):
        return []
    compared = {pair.key for pair in observation.compared}
    new = [finding for finding in check.findings if finding.candidate.key not in compared]
    if new or note.complete or note.left:
        work.record(id, evolve(note, pairs=tuple(map(_compared, new))))
    bearing = [finding for finding in new if finding.bears]
    ids = [finding.candidate.memory_id for finding in bearing]
    work.load(ids)
    for memory_id, finding in zip(ids, bearing, strict=True):
        work.record(memory_id, as_judged(context, work, observation, check.text, finding))
    return refold(work, ids)


def queue_missed(work: UnitOfWork, id: str, memory_ids: Sequence[str]) -> list[str]:
    """Queue those of these memories that an observation's check should have met, and didn't."""
    observation = work.observation(id)
    missed = list(dict.fromkeys(each.memory_id for each in owed(work, observation, memory_ids)))
    for each in missed:
        work.record(each, e.Queued(since=observation.origin.at))
    return missed


def _compared(finding: Finding) -> e.Compared:
    if finding.bears:
        return e.Compared(*finding.candidate.key)
    votes, found_by = finding.opinion.votes, finding.found_by
    return e.Compared(*finding.candidate.key, bears=False, votes=votes, found_by=found_by)


def _under_a_heading(context: Context, text: str, span: Span, memory: str) -> ListItem | None:
    """The list item that these words are, if they leave it to its heading to name their subject."""
    item = context.language.list_item(text, span)
    if item is None:
        return None
    own, heading = text[slice(*item.span)], text[slice(*item.heading)]
    names_subject = (words(heading) & words(memory)) - words(own)
    return item if names_subject or own[0].islower() else None


def as_judged(
    context: Context, work: UnitOfWork, observation: ObservationState, text: str, finding: Finding
) -> e.Judged:
    """The `Judged` event for a finding. It adds what no reader decides, such as trust and dates."""
    language, origin, candidate = context.language, observation.origin, finding.candidate
    memory, texts = work.memory(candidate.memory_id), work.texts(observation.id)
    span = finding.span or (0, len(text))
    deciding = Words(text[slice(*span)], texts.get("speaker"), texts.get("organisation"))
    believed = Words(candidate.text, candidate.speaker, candidate.organisation)
    voice = finding.voice or language.voice(believed, candidate.epistemic, deciding)
    if voice is not Voice.ANOTHER:
        whole = deciding._replace(text=text)
        voice = language.voice_in_transcript(believed, candidate.epistemic, whole, span) or voice
    # A successor is cut from the span, and its "I" would otherwise be served as the user's.
    labelled = language.with_speaker(text, span)
    item = _under_a_heading(context, text, labelled, candidate.text)
    labelled = item.span if item else labelled
    around = finding.context or span
    # If the words repeat a memory that a person found true beside this one, that is their claim.
    repeated = (x for x in sorted(partners(memory)) if language.echoes(deciding.text, work.text(x)))
    memory_ends = any(dating.timing.ends for dating in candidate.dates)
    return e.Judged(
        moment=origin.moment,
        observation_id=observation.id,
        topic=candidate.topic,
        opinion=finding.opinion,
        found_by=finding.found_by or context.reader.name,
        span=labelled,
        heading=item.heading if item else None,
        context=(min(around[0], labelled[0]), around[1]),
        claim_id=next(repeated, None) or origin.memory_id or claim_of(observation.id, labelled),
        policy=context.policy if finding.opinion.votes else None,
        second_opinion=finding.second_opinion,
        dissent=finding.dissent,
        certain=finding.certain,
        stance=evidence_stance(finding.stance, origin.stance, finding.opinion.disposition),
        voice=voice,
        taken_back=finding.taken_back,
        due=finding.due,
        temporary=temporary(origin.dates, span) and not memory_ends,
        stale=finding.stale,
        survivors=tuple(
            e.Survivor(digest("part", memory.id, *origin.moment, *clause.span), *clause)
            for clause in finding.survivors
        ),
        trusted=origin.trusted,
        vouched=origin.vouched,
        authority=origin.authority,
        whole_day=origin.whole_day,
        offset=origin.offset,
        echo=language.echoes(
            in_context(text, texts.get("context")), in_context(candidate.text, candidate.context)
        ),
        quotes=language.quotes(text, candidate.text),
        denies=origin.stance in CONTESTING,
        unseen_by=unseen_by(memory, work.entries(observation.id)[0].recorded_at),
        answers=any(x.could_settle and x.turn_id == origin.turn_id for x in memory.asked),
    )
