"""English, as the application's `Language` port asks for it."""

from stilltrue.adapters.readers import secrets
from stilltrue.adapters.readers.english import (
    agreement,
    certainty,
    orders,
    questions,
    short_answers,
)
from stilltrue.adapters.readers.english.admission import Document
from stilltrue.adapters.readers.english.datings import datings
from stilltrue.adapters.readers.english.envelope import envelope
from stilltrue.adapters.readers.english.list_items import list_item
from stilltrue.adapters.readers.english.passages import passages
from stilltrue.adapters.readers.english.periods import days_named
from stilltrue.adapters.readers.english.quoted import not_own
from stilltrue.adapters.readers.english.replies import not_new
from stilltrue.adapters.readers.english.search_terms import search_terms
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.adapters.readers.english.voice import (
    needs_speaker,
    voice,
    voice_in_transcript,
    with_speaker,
)
from stilltrue.application.ports.language import Passage, Words
from stilltrue.application.wording import QUESTION_MARKS
from stilltrue.domain.values import blanked

_SENTENCES_BACK = 3
"""How many of a message's last sentences `last_sentence` looks through for a question."""
_SHORT_QUERY = 400
"""A query of more characters is taken to hold something pasted beside its question."""
_LOOKED_AT = 20
"""`last_sentence` reads only a message's last `_LOOKED_AT * most` characters: masking is slow."""


class English:
    """The `Language` port for English. The port's docstrings describe each method."""

    dates = staticmethod(datings)
    days_named = staticmethod(days_named)
    list_item = staticmethod(list_item)
    mask = staticmethod(secrets.mask)
    stance = staticmethod(certainty.read_stance)
    asserted_stance = staticmethod(certainty.asserted_stance)
    corrects = staticmethod(certainty.announces_correction)
    terms = staticmethod(search_terms)
    voice = staticmethod(voice)
    voice_in_transcript = staticmethod(voice_in_transcript)
    with_speaker = staticmethod(with_speaker)
    needs_speaker = staticmethod(needs_speaker)
    wish = staticmethod(orders.wish)
    may_name = staticmethod(orders.may_name)
    asks = staticmethod(questions.asks)
    asks_several = staticmethod(questions.asks_several)
    asks_if_still_so = staticmethod(questions.asks_if_still_so)
    short_answer = staticmethod(short_answers.short_answer)
    choice_to_forget = staticmethod(short_answers.choice_to_forget)
    says_one_thing = staticmethod(agreement.says_one_thing)
    echoes = staticmethod(agreement.echoes)
    quotes = staticmethod(agreement.quotes)
    has_particulars_of = staticmethod(agreement.has_particulars_of)

    def passages(self, text: str) -> list[Passage]:
        return passages(text, split_sentences(text))

    def asking(self, query: str) -> list[str]:
        if len(query) <= _SHORT_QUERY:
            return [query]
        own = blanked(query, not_own(query))
        sentences = [own[slice(*span)][-_SHORT_QUERY:] for span in split_sentences(own)]
        # People say what they want just before a paste or just after it, or else they ask.
        questions = [sentence for sentence in sentences if sentence.endswith(QUESTION_MARKS)]
        chosen = {*sentences[:1], *questions[-2:], *sentences[-2:]}
        return [x for x in dict.fromkeys(sentences) if x in chosen] or [query[-_SHORT_QUERY:]]

    def document(self, text: str) -> Document:
        return Document(text, split_sentences(text))

    def new_words(self, text: str, speaker: str | None) -> str:
        return blanked(text, not_new(text, speaker))

    def own_words(self, turn: str, speaker: str | None) -> Words:
        wrapping = envelope(turn)
        text = wrapping.removed(turn)
        own = blanked(text, [*not_own(text), *not_new(text, speaker)])
        return Words(own, speaker or wrapping.sender)

    def last_sentence(self, message: str, most: int, *, question: bool = False) -> str:
        if not message or (question and not any(mark in message for mark in QUESTION_MARKS)):
            return ""
        text = secrets.mask(envelope(message).removed(message)[-_LOOKED_AT * most :])
        if question and (check_up := questions.check_up(text, _SENTENCES_BACK)):
            return check_up[-most:]
        own = blanked(text, not_own(text))
        last = [own[slice(*span)] for span in split_sentences(own)[-_SENTENCES_BACK:]]
        chosen = [
            sentence for sentence in last if not question or sentence.endswith(QUESTION_MARKS)
        ]
        return chosen[-1][-most:] if chosen else ""
