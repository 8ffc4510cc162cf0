"""A report followed by a tentative plan: "I sold my car, so I'll probably cycle"."""

from attrs import evolve

from stilltrue.adapters.readers.english.certainty.lexicon.parts import ADVERBS
from stilltrue.adapters.readers.english.certainty.marker import Form, Marker
from stilltrue.adapters.readers.english.certainty.scope import read
from stilltrue.adapters.readers.english.certainty.words import Phrases
from stilltrue.domain.values import Stance

_DONE = Phrases(
    f"(?:i|we) (?:have )?{ADVERBS}(?:\\w{{2,20}}(?<!e)ed|sold|bought|quit|left|lost|got|gave|given"
    "|took|taken|broke|broken|paid|went|gone|shut|won)"
)
_PLAN = Phrases(
    "(?:so|and) (?:i (?:think|guess|suppose|expect|reckon) |maybe |perhaps )?(?:i|we) "
    f"{ADVERBS}(?:will|might|may|(?:am|are) {ADVERBS}going to)"
    f"(?! {ADVERBS}(?:not |well )?(?:have(?! to)|be|no longer|already)\\b)"
)


def stance_of_report(text: str) -> Stance:
    """Return a text's stance as evidence, ignoring doubt about what its speaker will do next.

    In "I sold my car, so I'll probably cycle", the sale is certain, and only it can retire a
    memory. `read_stance` still counts the "probably".
    """
    parse = read(text)

    def of_a_plan(marker: Marker) -> bool:
        if not (marker.clause and marker.stance is Stance.HEDGED and marker.form is Form.WORD):
            return False
        report, clause = parse.clauses[marker.clause - 1 : marker.clause + 1]
        plan = _PLAN.opens(clause.line)
        if not (plan and _DONE.opens(report.line)):
            return False
        return marker.end <= clause.words[: len(plan[0].split()) + 1][-1].end

    return evolve(parse, markers=tuple(m for m in parse.markers if not of_a_plan(m))).stance
