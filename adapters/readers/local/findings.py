"""Turns the judge's first votes on each memory into a finding, asking more where needed."""

from collections.abc import Sequence
from functools import cached_property, reduce

from stilltrue.adapters.readers.english.admission import stance_in_context
from stilltrue.adapters.readers.english.certainty import read_stance
from stilltrue.adapters.readers.english.certainty.neighbours import leading, trailing
from stilltrue.adapters.readers.english.passages import framed
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.adapters.readers.english.voice import voice
from stilltrue.adapters.readers.local.asking import Answer, Asker, Question, weightiest
from stilltrue.adapters.readers.local.by_clause import Split, by_clause
from stilltrue.adapters.readers.local.due import change_once_due, due_date
from stilltrue.adapters.readers.local.possible import most_suspicious, outright, suspicion
from stilltrue.adapters.readers.local.rest_of_turn import RestOfTurn
from stilltrue.application.ports.language import Passage, Words
from stilltrue.application.ports.reader import Candidate, Finding
from stilltrue.domain.opinions import Dissent, DissentReason, Opinion
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.rules.settlement import Voice
from stilltrue.domain.sayings import evidence_stance
from stilltrue.domain.values import Span, Stance

_TAKEN_BACK = Dissent(DissentReason.TAKEN_BACK, Opinion(Disposition.UNCERTAIN))
"""The dissent for a statement that was taken back, if its turn still reads as against the memory.

The two readings disagree, so the memory goes to review.
"""


def findings(asker: Asker, answered: Sequence[tuple[Candidate, Sequence[Answer]]]) -> list[Finding]:
    """The finding on each memory, given its answers from the first pass."""
    of_itself = next((answers[0].opinion for memory, answers in answered if memory.own), None)
    rest = RestOfTurn(asker, of_itself)
    follow_up = _FollowUp(asker, rest)
    found = []
    for memory, answers in answered:
        if not memory.own:
            found.append(follow_up.finding(memory, answers))
        elif rest.takes_it_back:
            found.append(Finding(candidate=memory, opinion=answers[0].opinion, taken_back=True))
    return found


class _FollowUp:
    """Asks the judge what else a finding needs. Most pairs are unrelated, and need nothing."""

    def __init__(self, asker: Asker, rest: RestOfTurn) -> None:
        self._asker, self._request, self._rest = asker, asker.request, rest

    def finding(self, memory: Candidate, answers: Sequence[Answer]) -> Finding:
        question = Question(self._asker, memory)
        found = self._outright_finding(question, answers)
        hints = [answer for answer in answers if answer.disposition is Disposition.POSSIBLE]
        if found.opinion.disposition.against or not hints:
            return found
        return self._possible_finding(question, max(hints, key=suspicion))

    def _possible_finding(self, question: Question, hint: Answer) -> Finding:
        """The finding for a possible change. It retires nothing, so it needs no second opinion."""
        whose = self._voice(question.memory, hint.passage)
        has_a_say = self._request.trusted and whose is not Voice.ANOTHER
        words = most_suspicious(question, hint.passage) if has_a_say else hint.passage
        stance, context = self._stance(words)
        return Finding(
            candidate=question.memory,
            opinion=hint.opinion,
            span=words.span,
            context=context,
            stance=stance,
            voice=whose,
            taken_back=has_a_say and self._rest.takes_it_back,
        )

    def _outright_finding(self, question: Question, answers: Sequence[Answer]) -> Finding:
        """The finding apart from any possible change, which must not hide a likelier one."""
        request, memory = self._request, question.memory
        plain = [outright(question, answer) for answer in answers]
        main = answers[plain.index(weightiest(plain))]
        if outright(question, main).disposition is Disposition.UNRELATED:
            return Finding(candidate=memory, opinion=main.opinion)

        # Which answer counts? It may be one on a later date, on one sentence, or on one clause.
        if not main.disposition.falsifies and (once_due := change_once_due(question, answers)):
            question, main = question._replace(due=True), once_due
        main, beside_a_question = _report_within(question, main)
        whose = self._voice(memory, main.passage)
        is_against = main.disposition.against and whose is not Voice.ANOTHER
        taken_back = is_against and self._rest.takes_it_back
        if taken_back and not self._rest.opinion_of(memory).disposition.against:
            return Finding(candidate=memory, opinion=main.opinion, voice=whose, taken_back=True)
        split = Split(question, main)
        if is_against and main.opinion.readable:
            split = by_clause(question, main)
        question, main = split.question, split.answer

        # Which words decide, and how settled are they?
        deciding = _deciding(question, main) if main.disposition.against else main.passage
        stance, context = self._stance(deciding)
        stance = evidence_stance(stance, request.stance, main.disposition)

        # If it could retire the memory, does anything speak against that?
        dissent = second_opinion = None
        falsifies = main.disposition.falsifies
        if falsifies and request.trusted and stance.decisive and whose is not Voice.ANOTHER:
            dissent = (
                (_TAKEN_BACK if taken_back else None)
                or beside_a_question
                or split.dissent
                or _only_proposed(question, main)
                or _only_together(question, main, deciding)
                or _reasserted(main, answers)
            )
            if dissent is None and not main.opinion.pooled:
                second_opinion = question.ask([main.passage], second=True)[0].opinion
        return Finding(
            candidate=memory,
            opinion=main.opinion,
            span=deciding.span,
            context=context,
            stance=stance,
            voice=whose,
            second_opinion=second_opinion,
            dissent=dissent,
            due=due_date(question, deciding) if falsifies else None,
            stale=split.stale,
            survivors=split.survivors,
        )

    def _voice(self, memory: Candidate, passage: Passage) -> Voice:
        request = self._request
        said = Words(passage.read(request.text), request.speaker, request.organisation)
        believed = Words(memory.text, memory.speaker, memory.organisation)
        return voice(believed, memory.epistemic, said)

    def _stance(self, deciding: Passage) -> tuple[Stance, Span]:
        """How settled the deciding words are, and the span of them with their qualifiers.

        Doubt around them counts too: a neighbour ("I may be wrong"), a heading ("Rumours"), a
        list's lead-in, or the line after the list ("None of this is confirmed").
        """
        if self._request.stance is Stance.SETTLED:
            return Stance.SETTLED, deciding.span
        start, end = deciding.span
        inside = [i for i, (a, b) in enumerate(self._sentences) if a < end and b > start] or [0]
        own, context = stance_in_context(self._request.text, self._sentences, inside[0], inside[-1])
        frame = (leading(x.rstrip(".") + ":", True) for x in deciding.frame if not x.endswith("?"))
        around = [read_stance(deciding.heading), trailing(deciding.closing), *frame]
        return reduce(Stance.with_doubt_of, around, own), context

    @cached_property
    def _sentences(self) -> list[Span]:
        return split_sentences(self._request.text) or [(0, len(self._request.text))]


def _report_within(question: Question, whole: Answer) -> tuple[Answer, Dissent | None]:
    """Look for a change in each sentence of a passage that, as a whole, only asks or orders.

    "I moved to Oslo. Any tips?" reports a move. But "Suppose this. I moved to Oslo." doesn't, and
    the one sentence looks the same in both. So its answer is returned with a dissent, which leads
    to a review.
    """
    only_asks = outright(question, whole).disposition.reports_nothing
    if not only_asks or len(whole.passage.sentences) == 1:
        return whole, None
    best = weightiest(question.ask(whole.passage.runs(1)))
    if not best.disposition.falsifies:
        return whole, None
    return best, Dissent(DissentReason.BESIDE_A_QUESTION, whole.opinion)


def _deciding(question: Question, whole: Answer) -> Passage:
    """Return the shortest run of the passage's sentences that the judge still reads as a change."""
    for length in range(1, len(whole.passage.sentences)):
        best = weightiest(question.ask(whole.passage.runs(length)))
        if best.disposition in (whole.disposition, Disposition.SUPERSEDED):
            return best.passage
    return whole.passage


def _only_proposed(question: Question, change: Answer) -> Dissent | None:
    """A dissent, if what introduces a passage shows it to be only a proposal or an order."""
    if not change.passage.frame:
        return None
    (introduced,) = question.ask([framed(change.passage)])
    if not outright(question, introduced).disposition.reports_nothing:
        return None
    return Dissent(DissentReason.ONLY_PROPOSED, introduced.opinion)


def _only_together(question: Question, change: Answer, deciding: Passage) -> Dissent | None:
    """A dissent, if the local models find none of the deciding sentences related on its own."""
    if not change.opinion.pooled or len(deciding.sentences) == 1:
        return None
    best = weightiest(question.ask(deciding.runs(1)))
    if best.disposition is not Disposition.UNRELATED:
        return None
    return Dissent(DissentReason.ONLY_TOGETHER, best.opinion)


def _reasserted(change: Answer, answers: Sequence[Answer]) -> Dissent | None:
    """A dissent, if a later passage asserts the memory again."""
    for answer in answers:
        if answer.passage.span[0] >= change.passage.span[1] and answer.opinion.affirms:
            return Dissent(DissentReason.REASSERTED, answer.opinion)
    return None
