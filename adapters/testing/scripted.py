"""Stand-ins for the models, which answer at once and always the same."""

from collections.abc import Callable, Collection, Mapping, Sequence
from zlib import crc32

from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.application.wording import words
from stilltrue.domain.rules.disposition import Disposition, Policy, Votes

Answer = Disposition | str | Votes
Script = Mapping[tuple[str, str], Answer] | Callable[[Pair], Answer]

_VOTES = {
    Disposition.UNRELATED: Votes(bears=0.0, still_true=1.0),
    Disposition.DIRECTIVE: Votes(bears=1.0, still_true=1.0, directive=1.0),
    Disposition.HYPOTHETICAL: Votes(bears=1.0, still_true=1.0, hypothetical=1.0),
    Disposition.CONFIRMED: Votes(bears=1.0, still_true=1.0),
    Disposition.POSSIBLE: Votes(bears=0.0, still_true=0.25),
    Disposition.UNCERTAIN: Votes(bears=1.0, still_true=0.5),
    Disposition.PARTIAL: Votes(bears=1.0, still_true=0.0, replaces=0.0, partial=1.0),
    Disposition.SUPERSEDED: Votes(bears=1.0, still_true=0.0, replaces=1.0, partial=0.0),
    Disposition.CONTRADICTED: Votes(bears=1.0, still_true=0.0, replaces=0.0, partial=0.0),
}


def votes_for(answer: Answer) -> Votes:
    """Votes that have this disposition under `ScriptedJudge.policy`."""
    return answer if isinstance(answer, Votes) else _VOTES[Disposition(answer)]


class ScriptedJudge:
    """Answers from `(memory, evidence)` pairs, or from a function. Anything else is unrelated.

    `second_opinion` is a script for second opinions, which otherwise agree. `asked` lists every
    pair seen. Its policy is the default one, with `possible_below` set so that it can say
    `possible`.
    """

    name = "scripted"
    policy = Policy(possible_below=0.3)

    def __init__(self, script: Script | None = None, second_opinion: Script | None = None) -> None:
        self.script: Script = {} if script is None else script
        self.second_opinion = second_opinion
        self.asked: list[Pair] = []

    def vote(self, pairs: Sequence[Pair], ask: Ask) -> list[Votes]:
        """Return the script's votes for each pair, and add the pairs to `asked`."""
        self.asked += pairs
        script = self.script
        if ask.second_opinion and self.second_opinion is not None:
            script = self.second_opinion
        if callable(script):
            return [votes_for(script(pair)) for pair in pairs]
        return [votes_for(script.get((p.memory, p.evidence), "unrelated")) for p in pairs]


class ScriptedSorter:
    """Sorts each span of a chat by a mapping or a function, and lists them in `asked`.

    A span that isn't in the mapping is `nothing` if it asks a question, and otherwise `lasting`.
    The `dependent` ones need the words before them.
    """

    def __init__(
        self,
        script: Mapping[str, str] | Callable[[str], str | None] | None = None,
        dependent: Collection[str] = (),
    ) -> None:
        self.script, self.dependent = script or {}, dependent
        self.asked: list[str] = []

    def sort(self, spans: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """Give each span probability 1 for its scripted class, and add its text to `asked`."""
        texts, votes = [text for _, text in spans], []
        self.asked += texts
        for text in texts:
            sort = self.script(text) if callable(self.script) else self.script.get(text)
            sort = sort or ("nothing" if text.endswith("?") else "lasting")
            vote = dict.fromkeys(("lasting", "instruction", "forget", "passing", "nothing"), 0.0)
            votes.append(vote | {sort: 1.0, "dependent": float(text in self.dependent)})
        return votes


class WordScreen:
    """A fake embedding model that ranks by shared words.

    Any two texts come out a little alike, so that no memory is dropped as too distant.
    """

    name = "words"

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """Return a vector for each text, made by hashing its words into 127 buckets."""
        vectors = []
        for text in texts:
            vector, found = [0.0] * 128, words(text)
            vector[0] = 0.5
            for word in found:
                vector[1 + crc32(word.encode()) % 127] += len(found) ** -0.5
            vectors.append(vector)
        return vectors
