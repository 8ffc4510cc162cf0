"""What holds for every history of one memory, with no database."""

from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from stilltrue import Disposition, Stance, Status, Voice
from stilltrue.domain import events as e
from stilltrue.domain.rules import decisions
from stilltrue.domain.rules.effects import changes
from stilltrue.domain.rules.validity import standing
from tests.domain.records import add, decided, judged, memory, repeated, said, status, then
from tests.world import day

law = settings(max_examples=settings().max_examples // 2)

LAST = 6
_WEAKNESSES = [
    {"trusted": False},
    {"stance": Stance.HEDGED},
    {"stance": Stance.REPORTED},
    {"second": "confirmed"},
    {"voice": Voice.UNCLEAR},
    {"voice": Voice.ANOTHER},
    {"echo": True},
]
_ANSWERS = [*Disposition, "superseded", "contradicted", "confirmed"]
_VERBS = [e.Kept, e.Retired, e.Restored, e.Frozen, e.Unfrozen, e.Pinned, e.Unpinned, e.Forgotten]
_days = st.integers(1, LAST)


def votes(traits=(*[{}] * 7, *_WEAKNESSES)):
    drawn = st.tuples(_days, st.sampled_from(_ANSWERS), st.sampled_from(traits))
    return st.lists(drawn, max_size=5).map(
        lambda all: [judged(when, x, f"o{n}", **how) for n, (when, x, how) in enumerate(all)]
    )


_repeats = st.lists(_days, max_size=2, unique=True).map(
    lambda days: [repeated(when, number=2 + when) for when in days]
)
_choices = st.dictionaries(_days, st.sampled_from(_VERBS), max_size=3).map(
    lambda verbs: [decided(verb, when) for when, verb in verbs.items()]
)
histories = st.tuples(votes(), _repeats, _choices).map(lambda x: [*x[0], *x[1], *x[2]])


def course(state):
    return [standing(state, day(when)) for when in range(LAST + 2)]


@law
@given(histories, st.data())
def test_the_order_of_delivery_changes_nothing(history, data):
    first, second = memory(*history), memory(*data.draw(st.permutations(history)))
    assert set(first.effects) == set(second.effects)
    assert course(first) == course(second)


@law
@given(histories)
def test_folding_once_at_the_end_is_folding_at_each_step_and_is_final(history):
    lazy = add(memory(), *history)
    lazy = add(lazy, *changes(lazy))
    assert course(lazy) == course(memory(*history))
    assert changes(lazy) == []


@law
@given(histories, _days, st.sampled_from(_ANSWERS))
def test_retracted_evidence_leaves_no_trace(history, when, answer):
    state = memory(judged(when, answer, "extra"), *history, e.Disregarded(observation_id="extra"))
    assert course(state) == course(memory(*history))


@law
@given(histories, st.sampled_from(_VERBS))
def test_an_undone_decision_leaves_no_trace(history, verb):
    before = memory(*history)
    after = then(before, decided(verb, LAST + 1))
    ((_, undone),) = decisions.undo(after, day(LAST + 2))
    assert course(then(after, undone)) == course(before)


@law
@given(votes(_WEAKNESSES), _repeats)
def test_no_amount_of_weak_evidence_retires(evidence, repeats):
    assert all(each.live for each in course(memory(*evidence, *repeats)))


@law
@given(votes(), _repeats)
def test_no_evidence_of_any_date_retires_a_frozen_memory(evidence, repeats):
    assert standing(memory(decided(e.Frozen, LAST + 1), *repeats, *evidence)).live


@law
@given(votes(), _repeats)
def test_an_upgrade_retires_nothing_that_it_holds(evidence, repeats):
    held = [e.Held(observation_id=each.observation_id) for each in evidence]
    assert all(each.live for each in course(memory(*evidence, *repeats, *held)))


@law
@given(histories, st.sampled_from([e.Kept, e.Restored, e.Retired, e.Forgotten]))
def test_a_person_has_the_last_word(history, verb):
    now = standing(memory(*history, decided(verb, LAST + 1)))
    assert now.live == (verb in (e.Kept, e.Restored))
    assert not (now.reviews or now.disputes)


@law
@given(histories)
def test_what_is_said_again_last_is_served(history):
    assert status(memory(*history, repeated(LAST + 1, number=99))).live


@law
@given(votes(), st.data())
def test_later_evidence_never_rewrites_the_past(evidence, data):
    cut = data.draw(_days)
    earlier = [each for each in evidence if each.at <= day(cut)]
    assert course(memory(*evidence))[: cut + 1] == course(memory(*earlier))[: cut + 1]


@law
@given(votes())
def test_evidence_alone_never_brings_a_memory_back(evidence):
    lives = [each.live for each in course(memory(*evidence))]
    assert lives == sorted(lives, reverse=True)


@law
@given(votes())
def test_a_sound_change_is_never_lost_among_other_evidence(evidence):
    assert not status(memory(*evidence, judged(3, id="sound")), 3).live


@law
@given(votes())
def test_no_change_that_waited_during_a_keep_is_overruled_unseen(evidence):
    keep = decided(e.Kept, LAST + 1)
    waited = [evolve(each, unseen_by=(keep.moment,)) for each in (*evidence, judged(3, id="x"))]
    assert status(memory(keep, *waited)) is Status.NEEDS_REVIEW


@law
@given(histories)
def test_a_memory_that_returns_to_its_host_is_as_it_was(history):
    evidence = [each for each in history if not isinstance(each, e.Repeated)]
    away = memory(said(item="k"), e.Absent(item="k", since=day(0)), *evidence)
    assert not any(each.live for each in course(away))
    assert course(then(away, e.Returned(item="k"))) == course(memory(said(item="k"), *evidence))
