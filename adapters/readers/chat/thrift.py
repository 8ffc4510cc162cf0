"""The thrifty mode: the local reader reads first, and the chat model gets its doubts."""

from collections.abc import Callable, Sequence

from attrs import evolve

from stilltrue.adapters.readers.local.reader import LocalReader
from stilltrue.application.ports.reader import Candidate, Finding, Reading, Request, Statement
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.values import Stance

ChatReading = Callable[[Request, Sequence[Candidate] | None], Reading]
"""Has the chat model read a request against these memories, or with `None` the closest."""

_UNSURE = (Disposition.POSSIBLE, Disposition.UNCERTAIN, Disposition.PARTIAL)


def read_thriftily(local: LocalReader, by_chat: ChatReading, request: Request) -> Reading:
    """The local reader's reading, with the chat model's in the place of its doubts."""
    own = local.read(request)
    if request.wants_statements:
        unsure = own.unread or any(map(_may_not_be_meant, own.statements))
        return by_chat(request, None) if unsure else own
    sure = [evolve(x, found_by=local.name) for x in own.findings if not _is_unsure(x)]
    if own.left:
        return evolve(own, findings=sure)
    doubts = [each.candidate for each in own.findings if _is_unsure(each)]
    if own.unread:
        doubts, sure = list(request.candidates.offered), []
    chat = by_chat(request, doubts)
    if chat.left:
        sure = [each for each in sure if each.opinion.disposition.falsifies]
    return Reading(findings=[*sure, *chat.findings], left=chat.left, kept_votes=own.kept_votes)


def _may_not_be_meant(statement: Statement) -> bool:
    """The local reader keeps such words as a marked remark that is evidence against nothing."""
    return not statement.asserted and statement.stance is not Stance.SETTLED


def _is_unsure(finding: Finding) -> bool:
    opinion, second = finding.opinion, finding.second_opinion
    held = finding.dissent or opinion.doubted or (second and not second.disposition.falsifies)
    in_doubt = opinion.disposition in _UNSURE or (opinion.disposition.falsifies and bool(held))
    return in_doubt and not finding.candidate.own
