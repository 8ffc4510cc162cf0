"""A marker: words such as "maybe" or "Bo said", which make a text's claim less sure."""

from enum import Enum, auto

from attrs import frozen

from stilltrue.domain.values import Stance


class Form(Enum):
    WORD = auto()
    CONDITION = auto()
    QUALIFIER = auto()
    QUESTION = auto()


@frozen
class Marker:
    """Words that lower a text's stance, with their offsets and the index of their clause.

    A marker whose stance is `settled` casts no doubt, but narrows the claim, as "except" does.
    """

    stance: Stance
    start: int
    end: int
    clause: int
    form: Form = Form.WORD
