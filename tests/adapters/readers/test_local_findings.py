"""Which of the judge's answers on an observation counts, and whose word it is."""

from itertools import combinations

import pytest
from attrs import evolve

from stilltrue import Epistemic, Policy, Stance, Voice, Votes
from stilltrue.adapters.readers.english.agreement import echoes
from stilltrue.adapters.readers.english.language import English
from stilltrue.adapters.readers.local.asking import Answer, weightiest
from stilltrue.application.ports.language import Words
from stilltrue.application.store import context_of
from stilltrue.domain import events as e
from stilltrue.domain.values import digest
from stilltrue.readers import Opinion, Passage
from stilltrue.testing import ScriptedJudge, votes_for
from tests.domain.records import decided, linked, observation, said
from tests.world import open_world

DOOR = "The door is red."
ROOT, MEMORY, SEEN, SEEN_TOO, SAID, PARTNER, OTHER = map(digest, range(7))


def by_words(text):
    """A judge that knows the door, and is put off by any question or proposal beside it."""
    if "?" in text or "Proposals" in text:
        return "hypothetical"
    if "Store" in text:
        return "directive"
    known = {"blue": "superseded", "gone": "contradicted", "odd": "uncertain", "red": "confirmed"}
    return next((answer for word, answer in known.items() if word in text), "unrelated")


def answer(scripted, start=0, heading=""):
    return Answer(
        Passage(((start, start + 1),), heading), Opinion.of(votes_for(scripted), Policy())
    )


def hear(text, *, judge=by_words, again=None, speaker=None, partners=None, id=SEEN, **origin):
    """What is recorded of this observation about the door. `again` is the second opinion."""
    scripted = ScriptedJudge(lambda pair: judge(pair.evidence), again and (lambda pair: again))
    with open_world(judge=scripted) as store:
        with context_of(store).writing() as work:
            work.start(ROOT, said(-2), text="The door is pink.")
            work.record(ROOT, decided(e.Retired, -1))
            work.start(MEMORY, said(), text=DOOR)
            work.record(MEMORY, linked(0, ROOT))
            for partner, words in (partners or {}).items():
                work.start(partner, said(5), text=words)
                work.record(MEMORY, decided(e.Reconciled, 6, rival_id=partner))
            observed = observation(1, exhaustive=True, **origin).origin
            work.start(id, observed, text=text, speaker=speaker)
        assert store.catch_up().error is None
        with context_of(store).reading() as work:
            return next(iter(work.memory(MEMORY).findings), None)


def meaning(opinion):
    return opinion and opinion.disposition


def voice(memory, epistemic, owner, speaker, words):
    return English().voice(Words(memory, owner), epistemic, Words(words, speaker))


def test_the_answer_that_could_cost_most_counts_wherever_it_stands():
    rising = "unrelated directive hypothetical confirmed uncertain partial contradicted superseded"
    for lighter, heavier in combinations(rising.split(), 2):
        both = [answer(heavier, 0, "Under a heading"), answer(lighter, 9)]
        assert weightiest(both) == weightiest(both[::-1]) == both[0]


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        (answer("contradicted", 0, "Heading"), answer(Votes(bears=1, still_true=0.2), 9)),
        (answer("contradicted", 0, "Heading"), answer(Votes(bears=0.8, still_true=0), 9)),
        (answer("contradicted", 0), answer("contradicted", 9, "Heading")),
        (answer(Votes(bears=0.98, still_true=0), 9), answer("contradicted", 0)),
    ],
    ids=["surer it is false", "surer it bears", "needs no heading", "later and about as sure"],
)
def test_among_equal_answers_one_always_wins(winner, loser):
    assert weightiest([winner, loser]) == weightiest([loser, winner]) == winner


def test_what_does_not_bear_is_not_recorded():
    assert hear("Lunch is at noon.") is None


@pytest.mark.parametrize(
    ("text", "votes", "sentence", "stance", "second"),
    [
        ("It is blue.", "superseded", "It is blue.", "settled", "superseded"),
        ("It is gone.", "contradicted", "It is gone.", "settled", "contradicted"),
        ("Maybe we eat. It is blue. Bye.", "superseded", "It is blue.", "settled", "superseded"),
        ("We ate. It is gone.", "contradicted", "It is gone.", "settled", "contradicted"),
        ("We ate. It is odd.", "uncertain", "It is odd.", "settled", None),
        ("We ate. It is red.", "confirmed", "We ate. It is red.", "settled", None),
        ("It may be blue.", "superseded", "It may be blue.", "hedged", None),
        ("It is blue. I may be wrong.", "superseded", "It is blue.", "hedged", None),
        ("Is it blue?", "hypothetical", "Is it blue?", "hedged", None),
        ("It is blue. Lunch?", "superseded", "It is blue.", "settled", "hypothetical"),
        ("It is blue. Store that.", "superseded", "It is blue.", "settled", "directive"),
        ("It is red. Lunch?", "hypothetical", "It is red. Lunch?", "hedged", None),
        ("- It is blue.\n- It is red.", "superseded", "It is blue.", "settled", "confirmed"),
        ("- It is red.\n- It is blue.", "superseded", "It is blue.", "settled", "superseded"),
        ("- It is blue.\n- It is odd.", "superseded", "It is blue.", "settled", "superseded"),
        ("# It may be so\n\n- It is blue.\n- Tea.", "superseded", "It is blue.", "hedged", None),
        ("Rumours:\n- It is blue.\n- Tea.", "superseded", "It is blue.", "reported", None),
        ("- It is blue.\n- Tea.\n\nI may be wrong.", "superseded", "It is blue.", "hedged", None),
        (
            "# Rumour has it\n\n## Hall\n\n- It is blue.\n- Tea.",
            *("superseded", "It is blue.", "reported", None),
        ),
        (
            "# Proposals\n\n## Hall\n\n- It is blue.\n- Tea.",
            *("superseded", "It is blue.", "settled", "hypothetical"),
        ),
        (
            "# News\n\n## Hall\n\n- It is blue.\n- Tea.",
            *("superseded", "It is blue.", "settled", "superseded"),
        ),
    ],
)
def test_one_sentence_decides_with_its_own_doubt_and_any_dissent(
    text, votes, sentence, stance, second
):
    found = hear(text)
    assert (meaning(found.opinion), meaning(found.cross_check)) == (votes, second)
    assert (text[slice(*found.span)].removeprefix("- "), found.stance) == (sentence, stance)


def test_a_change_that_needs_two_sentences_keeps_just_those():
    def judge(text):
        return "superseded" if "painted" in text and "Blue" in text else "unrelated"

    text = "We ate. We painted it. Blue won. Bye."
    assert text[slice(*hear(text, judge=judge).span)] == "We painted it. Blue won."


def test_a_qualifier_is_kept_as_context():
    text = "We ate. It is blue. I may be wrong."
    assert text[slice(*hear(text).context)] == "It is blue. I may be wrong."


def test_the_second_opinion_is_a_new_reading_asked_only_before_a_retirement():
    assert meaning(hear("It is blue.", again="confirmed").second_opinion) == "confirmed"
    assert hear("It is blue.", trusted=False).second_opinion is None
    assert hear("It is blue.", speaker="assistant").second_opinion is None


def test_a_later_passage_that_only_leaves_it_standing_is_no_dissent():
    def judge(text):
        return "superseded" if "blue" in text else evolve(votes_for("confirmed"), asserts=0.0)

    assert meaning(hear("- It is blue.\n- Tea.", judge=judge).cross_check) == "superseded"


@pytest.mark.parametrize(
    ("text", "filed", "stance", "denies"),
    [
        ("It is blue.", Stance.HEDGED, "hedged", False),
        ("It is blue.", Stance.REFUTED, "disputed", True),
        ("It is gone.", Stance.REFUTED, "refuted", True),
        ("It may be gone.", Stance.REFUTED, "hedged", True),
        ("It may be gone.", Stance.DISPUTED, "disputed", True),
    ],
)
def test_any_doubt_in_a_filing_or_in_the_words_counts(text, filed, stance, denies):
    found = hear(text, stance=filed)
    assert (found.stance, found.denies) == (stance, denies)


def test_a_judgment_carries_what_the_fold_needs_of_its_observation():
    found = hear("It is blue.", whole_day=True, trusted=False, speaker="assistant")
    assert (found.key, found.moment) == ((SEEN, ROOT), observation(1).origin.moment)
    assert (found.whole_day, found.trusted, found.voice) == (True, False, Voice.ANOTHER)


@pytest.mark.parametrize(
    ("text", "echo", "quotes"),
    [(DOOR, True, True), ("Noted: THE door is red!", False, True), ("It is red.", False, False)],
)
def test_the_memorys_own_words_are_noticed_alone_or_within_others(text, echo, quotes):
    assert (hear(text).echo, hear(text).quotes) == (echo, quotes)


def test_a_claim_is_a_partner_the_memory_said_or_else_named_for_its_sentence():
    text, partners = "We ate. It is blue.", {OTHER: "It is tall.", PARTNER: "It is blue"}
    assert hear(text, partners=partners, memory_id=SAID).claim_id == PARTNER
    assert hear(text, memory_id=SAID).claim_id == SAID
    claims = [hear(text), hear(text), hear(text, id=SEEN_TOO), hear("It is blue. We ate.")]
    assert claims[0].claim_id == claims[1].claim_id
    assert len({each.claim_id for each in claims}) == 3


MINE, NEWS = "My standup is at 9.", "My standup is at 10."


@pytest.mark.parametrize(
    ("memory", "owner", "speaker", "words", "expected"),
    [
        (DOOR, "Maya", "Bo", "It is blue.", "entitled"),
        (DOOR, None, "The  Assistant", "It is blue.", "another"),
        (DOOR, "Maya", "AI assistant", "It is blue.", "another"),
        (DOOR, "assistant", "assistant", "It is blue.", "entitled"),
        (DOOR, "assistant", "Maya", "It is blue.", "entitled"),
        (MINE, None, None, NEWS, "entitled"),
        (MINE, "Maya", "MAYA", NEWS, "entitled"),
        (MINE, "Maya", "Bo", NEWS, "another"),
        (MINE, "user", "the user", NEWS, "entitled"),
        (MINE, "user", "Human", NEWS, "entitled"),
        (MINE, "user", None, NEWS, "entitled"),
        (MINE, None, "me", NEWS, "entitled"),
        (MINE, "Dana Whitfield", "Dana", NEWS, "unclear"),
        (MINE, "Dana", "Dana Whitfield", NEWS, "unclear"),
        (MINE, "Dana Whitfield", "Whitfield", NEWS, "unclear"),
        (MINE, "Dana Whitfield", "Dana Smith", NEWS, "another"),
        (MINE, "Maya", None, NEWS, "unclear"),
        (MINE, "Maya", "anonymous", NEWS, "unclear"),
        (MINE, "Maya", None, "Bo moved his standup.", "unclear"),
        (MINE, "Maya", None, "maya moved her standup", "entitled"),
        (MINE, "Will", None, "Will moved his standup.", "entitled"),
        (MINE, "Will", None, "Standup will move.", "unclear"),
        (MINE, "Will", None, "standup will move", "unclear"),
        (MINE, "Mark", None, "Please mark the standup as moved.", "unclear"),
        (MINE, None, "Bo", NEWS, "unclear"),
        (MINE, None, "Bo", "Standup is at 10.", "entitled"),
    ],
)
def test_who_may_speak_for_a_memory(memory, owner, speaker, words, expected):
    assert voice(memory, Epistemic.WORLD, owner, speaker, words) == expected


@pytest.mark.parametrize("epistemic", Epistemic)
def test_an_opinion_a_preference_and_an_experience_are_their_speakers_own(epistemic):
    personal = epistemic in ("opinion", "preference", "experience")
    found = voice("Tea is best.", epistemic, "Maya", "Bo", "Coffee is best.")
    assert found is (Voice.ANOTHER if personal else Voice.ENTITLED)


@pytest.mark.parametrize(
    ("one", "other", "echo"),
    [
        (DOOR, " the door\nis  red ", True),
        (DOOR, "The door is red!", True),
        ("It's red.", "it's red", True),
        ("We ate.", "we ate", True),
        ("A door is red.", "a door is red.", True),
        (DOOR, "The door is red?", False),
        (DOOR, "The door is Red.", False),
        ("The flag is -v.", "The flag is -V.", False),
        ("X is the axis.", "x is the axis.", False),
        ("V2 is the tag.", "v2 is the tag.", False),
        ("PATH is read.", "Path is read.", False),
        ("Ox is read.", "Ax is read.", False),
        ("It is 1.5.", "It is 15.", False),
    ],
)
def test_an_echo_differs_only_in_spacing_its_stop_and_its_opening_capital(one, other, echo):
    assert echoes(one, other) == echoes(other, one) == echo


def test_a_sentence_alone_never_overrules_the_plain_reading_of_its_passage():
    def judge(text):
        return "confirmed" if "red" in text else by_words(text)

    assert meaning(hear("It was blue. Now it is red.", judge=judge).opinion) == "confirmed"


def test_a_sentence_with_the_new_value_decides_even_a_denial():
    def judge(text):
        return "contradicted" if "Bye" in text and "blue" in text else by_words(text)

    text = "It is blue. Bye."
    assert text[slice(*hear(text, judge=judge).span)] == "It is blue."


def test_a_harmless_introduction_is_no_second_opinion():
    found = hear("# News\n\n## Hall\n\n- It is blue.\n- Tea.", again="confirmed")
    assert meaning(found.second_opinion) == "confirmed"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("It is blue. Lunch?", "beside_a_question"),
        ("- It is blue.\n- It is red.", "reasserted"),
        ("# Proposals\n\n## Hall\n\n- It is blue.\n- Tea.", "only_proposed"),
    ],
)
def test_a_dissent_has_its_own_name_and_spares_the_second_opinion(text, reason):
    found = hear(text)
    assert (found.dissent.reason, found.second_opinion) == (reason, None)
    assert hear("It is blue.").dissent is None


def test_a_clause_that_holds_and_cannot_stand_alone_is_a_dissent(store):
    memory = store.remember("I think the door is red and the roof is flat.")
    store.observe("The door is blue.")
    (step,) = (step for step in store.why(memory.id).steps if step.event == "Judged")
    assert (step.dissent, store.get(memory.id).status) == ("clause_holds", "needs_review")
