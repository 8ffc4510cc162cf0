"""Hears the reply to a question about a memory that is in review or in a dispute.

"Yes" keeps the memory after "Are you still in Leeds?", retires it after "Have you left Leeds?", and
says nothing after "Is it raining in Leeds?". So a question is about a memory only if one answer
would affirm that and the other would go against it. For our own question that is known. For any
other, the reader is given "Yes." and then "No.", each as a statement that follows the question.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.pipeline.asked_about import Doubted, doubted_near
from stilltrue.application.pipeline.check import all_findings, require_candidates_taken
from stilltrue.application.pipeline.read import read
from stilltrue.application.pipeline.reply import Reply, is_disowned, with_opening
from stilltrue.application.pipeline.shortlist import Only
from stilltrue.application.ports.language import Asks, Passage, ShortAnswer
from stilltrue.application.ports.reader import (
    Candidate,
    Finding,
    Reading,
    Request,
    Statement,
    StatementKind,
)
from stilltrue.domain.aggregates import TurnState
from stilltrue.domain.opinions import Opinion
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.values import Span

PLAIN_ANSWER = "plain answer"
"""Who is on record as having found what an answer to our own question means."""
FOLLOWING = 3
"""How many sentences are read with a bare answer, since they may take it back."""


class _Meanings(NamedTuple):
    """What a "yes" and a "no" to the question would each say of one topic of a memory."""

    doubted: Doubted
    yes: Finding
    no: Finding

    def of(self, answer: ShortAnswer) -> Finding:
        return self.yes if answer.yes else self.no


class _OutOfBudget(Exception):
    """A reading was left unfinished, so the turn stays pending."""


def read_reply_to_doubt(context: Context, turn: TurnState, request: Request, asks: Asks) -> Reply:
    """Read a turn that follows a question. If no doubted memory is near, that costs no more."""
    near = doubted_near(context, turn, request)
    if turn.origin.after_several_questions:
        near, asks = [each._replace(plainly=False) for each in near], Asks.OPEN
    try:
        return _reply(context, request, near, asks) if near else Reply(read(context, request))
    except _OutOfBudget:
        return Reply(Reading(left=len(near)))


def _reply(context: Context, request: Request, near: Sequence[Doubted], asks: Asks) -> Reply:
    answer, plainly = context.language.short_answer(request.text), near[0].plainly
    if plainly or asks is Asks.YES_OR_NO:
        meanings = _plain_meanings(near[0]) if plainly else _read_meanings(context, request, near)
        asked = {each.doubted.id: each.doubted.could_settle for each in meanings}
    else:
        meanings, asked = [], {each.id: each.could_settle for each in near if each.shares_a_word}

    says_no_more = answer and answer.bare and not request.text[answer.span[1] :].strip()
    reading = Reading() if meanings and says_no_more else read(context, request)
    unfinished = reading.left and not reading.statements
    if answer is None or unfinished or is_disowned(reading, answer.span):
        return Reply(reading, asked)
    span, told = _statement_of(answer, reading)
    if any(each.kind is StatementKind.FORGET for each in told):
        return Reply(reading, asked)
    bare = answer.bare and span == answer.span
    # Each of these gets a finding here, so that the ordinary check can't make more of a bare word.
    found = {x.key: _unrelated(x) for each in near if bare or each.id in asked for x in each.topics}
    if not meanings or answer.yes is None:
        if not bare:
            return Reply(reading, asked)
        if asked:
            return Reply(with_opening(reading, span), asked)
        return Reply(reading, answer=told[0].span if told else None, findings=[*found.values()])

    heard = _heard(context, request, answer._replace(span=span, bare=bare), meanings)
    found |= {each.candidate.key: each for each in heard}
    if bare and not heard:
        return Reply(with_opening(reading, span), asked)
    statement = Statement(span, context=request.reply)
    if told and not bare:
        statement = evolve(told[-1], span=span, context=request.reply, question="", asserted=True)
    if statement.kind is StatementKind.REMARK and any(map(_replaces, heard)):
        statement = evolve(statement, kind=StatementKind.FACT)
    return Reply(
        with_opening(reading, span, statement),
        asked,
        answer=span,
        findings=[*found.values()],
        only_evidence=bare or not told or _only_affirms(context, request, span, heard),
        final=bare and plainly,
    )


def _plain_meanings(doubted: Doubted) -> list[_Meanings]:
    def known(topic: Candidate, disposition: Disposition) -> Finding:
        opinion = Opinion(disposition)
        return Finding(candidate=topic, opinion=opinion, found_by=PLAIN_ANSWER, certain=True)

    return [
        _Meanings(doubted, known(x, Disposition.CONFIRMED), known(x, Disposition.CONTRADICTED))
        for x in doubted.topics
    ]


def _read_meanings(context: Context, request: Request, near: Sequence[Doubted]) -> list[_Meanings]:
    """The meanings for each memory that the reader finds the question to be about."""
    by_id = {each.id: each for each in near}
    yes = _read_as_reply(context, request, "Yes.", [x for each in near for x in each.topics])
    telling = [x for x in yes.values() if x.opinion.affirms or x.opinion.disposition.against]
    no = _read_as_reply(context, request, "No.", [each.candidate for each in telling])
    return [
        _Meanings(by_id[one.candidate.memory_id], one, other)
        for one, other in ((each, no[each.candidate.key]) for each in telling)
        if (one.opinion.affirms and other.opinion.disposition.against)
        or (other.opinion.affirms and one.opinion.disposition.against)
    ]


def _read_as_reply(
    context: Context, request: Request, words: str, topics: Sequence[Candidate]
) -> Mapping[tuple[str, str | None], Finding]:
    """The reader's finding on each topic, for these words as the whole reply to the question."""
    if not topics:
        return {}
    whole = Passage(((0, len(words)),))
    candidates = Only([evolve(each, passages=(whole,)) for each in topics])
    request = evolve(
        request,
        text=words,
        turn=words,
        before=request.reply,
        # The rules weigh the speaker's trust later. This asks only what the words mean.
        trusted=True,
        wants_statements=False,
        candidates=candidates,
    )
    reading = read(context, request)
    if reading.left:
        raise _OutOfBudget
    require_candidates_taken(context, request, bool(candidates.offered))
    return {each.candidate.key: each for each in all_findings(reading, request)}


def _statement_of(answer: ShortAnswer, reading: Reading) -> tuple[Span, list[Statement]]:
    """The span to store the answer as, and the reader's statements that it takes the place of.

    It runs to the end of the first that says more than "yes" or "no", or else of its sentence.
    """
    told = []
    for each in reading.statements:
        if each.span[0] < answer.span[1]:
            told.append(each)
            if each.span[1] > answer.lead_end + 1:
                return (min(answer.span[0], told[0].span[0]), each.span[1]), told
    return answer.span, told


def _heard(
    context: Context, request: Request, answer: ShortAnswer, meanings: Sequence[_Meanings]
) -> list[Finding]:
    """The findings that an answer gives. Words that may say more are read, and must agree."""
    language, first = context.language, meanings[0]
    memory, value = first.yes.candidate.text, set(language.terms(answer.value))
    new_value = first.doubted.plainly and value and value.isdisjoint(language.terms(memory))
    if answer.alone and new_value and language.says_one_thing(memory):
        found = [evolve(each.no, opinion=Opinion(Disposition.SUPERSEDED)) for each in meanings]
    elif answer.alone and answer.bare:
        found = [each.of(answer) for each in meanings]
    else:
        rest = request.text[answer.span[1] :]
        sentences = [span for each in language.passages(rest) for span in each.sentences]
        end = answer.span[1] + max((end for _, end in sentences[:FOLLOWING]), default=0)
        words, topics = request.text[answer.span[0] : end], [x.yes.candidate for x in meanings]
        read_so = _read_as_reply(context, request, words.strip(), topics)
        found = [read_so[topic.key] for topic in topics]
    checked = (_checked(context, request, answer, *x) for x in zip(meanings, found, strict=True))
    return list(filter(None, checked))


def _checked(
    context: Context, request: Request, answer: ShortAnswer, meanings: _Meanings, found: Finding
) -> Finding | None:
    """The finding as it is to be stored, or `None` if it isn't safe to act on."""
    doubted, opinion, memory = meanings.doubted, found.opinion, found.candidate.text
    found = evolve(found, span=None, context=None, voice=doubted.voice)
    if answer.bare and (found.taken_back or found.due or not found.stance.decisive):
        return None
    if meanings.of(answer).opinion.affirms:
        return found if opinion.affirms and doubted.could_settle else None
    if not opinion.disposition.falsifies:
        return found if opinion.disposition.against and not answer.bare else None
    # "No" to the whole of "I live in Leeds and work at Acme" doesn't say which part has changed.
    if doubted.plainly and not (found.survivors or context.language.says_one_thing(memory)):
        return None
    names_a_value = answer.yes and not context.language.has_particulars_of(memory, request.reply)
    if answer.bare and not names_a_value and _replaces(found):
        # A successor would be the bare word, under a question that names only the old value.
        second = found.second_opinion or (opinion if opinion.pooled else None)
        refuted = Opinion(Disposition.CONTRADICTED, doubted=opinion.doubted)
        return evolve(found, opinion=refuted, second_opinion=second)
    return found


def _only_affirms(context: Context, request: Request, span: Span, heard: Sequence[Finding]) -> bool:
    """Whether an answer such as "Yes, still in Leeds" names nothing that wasn't known."""
    known = " ".join([request.reply, *(x.candidate.text for x in heard), "yes still"])
    new = set(context.language.terms(request.text[slice(*span)])) - {*context.language.terms(known)}
    return not new and any(each.opinion.affirms for each in heard)


def _replaces(finding: Finding) -> bool:
    return finding.opinion.disposition is Disposition.SUPERSEDED


def _unrelated(topic: Candidate) -> Finding:
    return Finding(candidate=topic, opinion=Opinion(Disposition.UNRELATED))
