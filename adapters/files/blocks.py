"""The sorts of block in Markdown. Code that needs only these doesn't have to load the parser."""

from enum import Enum, auto


class Form(Enum):
    """What sort of block some text is."""

    PARAGRAPH = auto()
    ROW = auto()
    HEADING = auto()
    CODE = auto()
    FRONT_MATTER = auto()
