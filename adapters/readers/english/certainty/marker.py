"""A marker: the words of a text that lower its stance."""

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
    """One whose stance is `settled` doubts nothing, and only narrows a plain statement."""

    stance: Stance
    start: int
    end: int
    clause: int
    form: Form = Form.WORD
