"""Whether the rest of a turn takes one of its statements back, as "Just kidding" does.

No words are looked for. The judge is asked whether the statement is still true, given the
statement and what follows it, which is how it would read the two in one observation.
"""

from functools import cached_property

from stilltrue.adapters.readers.english.passages import PASSAGE_LENGTH, PASSAGE_SENTENCES
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.adapters.readers.local.asking import Asker
from stilltrue.application.ports.reader import Candidate, Request
from stilltrue.domain.opinions import Opinion

_LOOKED_AT = 20 * PASSAGE_LENGTH
"""How many characters after a statement are searched for the next sentences.

It is far more than a judge reads, since a long quotation, which is blank here, may come first.
"""


def with_what_follows(request: Request) -> str:
    """A statement, with as many of the sentences after it as a judge reads at once."""
    end = request.start + len(request.text)
    rest, words = request.turn[end : end + _LOOKED_AT], request.text
    for start, stop in split_sentences(rest)[: PASSAGE_SENTENCES - 1]:
        longer = words + (" " if start else "") + rest[start:stop]
        if len(longer) > PASSAGE_LENGTH:
            break
        words = longer
    return words


class RestOfTurn:
    """The sentences after a request's statement in its turn, which may take the statement back.

    The judge is asked about them only when a finding needs it.
    """

    def __init__(self, asker: Asker, of_itself: Opinion | None) -> None:
        """`of_itself` is the first pass's opinion of the statement's own memory, if it had one."""
        self._asker, self._of_itself = asker, of_itself
        self._words = with_what_follows(asker.request)

    @cached_property
    def takes_it_back(self) -> bool:
        """Whether the statement is false by the end of what follows it."""
        request = self._asker.request
        if not any(map(str.isalnum, self._words.removeprefix(request.text))):
            return False
        itself = Candidate(
            memory_id="",
            text=request.text,
            context=request.before,
            at=request.at,
            source=request.source,
            speaker=request.speaker,
            organisation=request.organisation,
        )
        return (self._of_itself or self.opinion_of(itself)).disposition.falsifies

    def opinion_of(self, memory: Candidate) -> Opinion:
        """How the statement and what follows it, read together, bear on a memory."""
        return self._asker.opinions([(memory, self._words)])[0]
