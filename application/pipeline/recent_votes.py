"""A judge that is not asked the same thing twice in a short time."""

from collections import OrderedDict
from collections.abc import Sequence
from threading import Lock

from stilltrue.application.ports.judge import Ask, Judge, Pair
from stilltrue.domain.rules.disposition import Policy, Votes
from stilltrue.domain.values import digest

KEPT = 20_000


class RecentVotes:
    """Keeps a judge's latest votes in memory. It holds no text, so an erasure need not reach it."""

    def __init__(self, judge: Judge) -> None:
        self._judge, self._lock = judge, Lock()
        self._votes = OrderedDict[str, Votes]()

    @property
    def name(self) -> str:
        return self._judge.name

    @property
    def policy(self) -> Policy:
        return self._judge.policy

    def vote(self, pairs: Sequence[Pair], ask: Ask) -> Sequence[Votes]:
        keys = [digest(repr(pair), repr(ask)) for pair in pairs]
        with self._lock:
            known = {key: self._votes[key] for key in keys if key in self._votes}
        new = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in known}
        if new:
            known.update(zip(new, self._judge.vote(list(new.values()), ask), strict=True))
        with self._lock:
            for key, votes in known.items():
                self._votes[key] = votes
                self._votes.move_to_end(key)
            while len(self._votes) > KEPT:
                self._votes.popitem(last=False)
        return [known[key] for key in keys]
