"""The local judge, with a chat model for its second opinions and for what it can't read."""

from collections.abc import Sequence

from attrs import evolve

from stilltrue.adapters.readers.chat import ChatJudge
from stilltrue.adapters.readers.endpoint import Usage
from stilltrue.adapters.readers.local.models import LocalJudge
from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.domain.rules.disposition import Policy, Votes


class LocalAndChat:
    """Sends `chat` only the pairs that need a second opinion or that the local judge can't read.

    `chat` defaults to the endpoint that the environment names.
    """

    def __init__(self, chat: ChatJudge | None = None) -> None:
        self._local, self._chat = LocalJudge(), chat or ChatJudge()

    @property
    def name(self) -> str:
        """The names of the local judge and the chat judge, joined by "+"."""
        return f"{self._local.name}+{self._chat.name}"

    @property
    def policy(self) -> Policy:
        """The local judge's thresholds, with room for the 0.5 of a chat model that can't tell."""
        local = self._local.policy
        return evolve(local, confirm_min=max(local.confirm_min, 0.5))

    @property
    def usage(self) -> Usage:
        """What the chat judge has used so far."""
        return self._chat.usage

    def vote(self, pairs: Sequence[Pair], ask: Ask) -> Sequence[Votes]:
        """Return one `Votes` for each pair, in order. If either judge fails, so does the call."""
        if ask.second_opinion:
            return self._chat.vote(pairs, ask)
        # Pooled votes would need no second opinion, and the chat judge is here to give one.
        first = [evolve(votes, pooled=False) for votes in self._local.vote(pairs, ask)]
        unread = [pair for pair, votes in zip(pairs, first, strict=True) if not votes.readable]
        read = iter(self._chat.vote(unread, ask))
        return [votes if votes.readable else next(read) for votes in first]

    def close(self) -> None:
        """Close the chat judge."""
        self._chat.close()
