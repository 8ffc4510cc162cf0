import typing
from datetime import UTC, datetime

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stilltrue import Entry, Policy, StorageError, Votes, events
from stilltrue.adapters.storage.codec import TOPICS, decode, encode
from stilltrue.domain.values import Moment
from stilltrue.testing import policies, votes

_TIMES = st.datetimes(timezones=st.just(UTC))
_NUMBERS = st.integers(0, 2**62)
_KNOWN = {
    datetime: _TIMES,
    int: _NUMBERS,
    float: st.floats(-1e15, 1e15),
    Moment: st.builds(Moment, _TIMES, _NUMBERS, _NUMBERS),
    Votes: votes(),
    Policy: policies(),
}


def values(kind):
    parts = typing.get_args(kind)
    if kind in _KNOWN:
        return _KNOWN[kind]
    if attrs.has(kind):
        return st.builds(kind, **{field.name: values(field.type) for field in attrs.fields(kind)})
    if typing.get_origin(kind) is not tuple:
        return st.one_of(*map(values, parts)) if parts else st.from_type(kind)
    if parts[-1] is ...:
        return st.lists(values(parts[0]), max_size=3).map(tuple)
    return st.tuples(*map(values, parts))


def test_every_event_has_a_stored_name():
    assert set(TOPICS.values()) == set(typing.get_args(events.Event))


@pytest.mark.parametrize("kind", TOPICS.values())
@settings(max_examples=20)
@given(st.data())
def test_every_event_survives_the_codec(kind, data):
    entry = Entry("a", 2, data.draw(_TIMES), data.draw(values(kind)), 7)
    assert decode("a", 2, *encode(entry), 7) == entry


@pytest.mark.parametrize(
    ("topic", "state", "cause"),
    [("memory.refuted/3", b"{}", "newer stilltrue"), ("memory.refuted/2", b"{", "damaged")],
)
def test_an_event_that_cannot_be_read_is_refused_by_name(topic, state, cause):
    with pytest.raises(StorageError, match=cause) as caught:
        decode("a", 1, topic, state, 1)
    assert topic in str(caught.value)
