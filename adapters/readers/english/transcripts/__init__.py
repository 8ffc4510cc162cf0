"""Finds who says what in a chat that is plain text. `listen`, `observe` and the page all use this.

| Module | Reads |
|---|---|
| `apps` | Copies of ChatGPT's, Claude's and Gemini's pages |
| `roles` | One person and an assistant, under `User:`, `## User` and the like |
| `messengers` | WhatsApp and Slack |
| `names` | Any other lines of `Name: words` |
"""

from stilltrue.adapters.readers.english.transcripts import apps, messengers, names, roles
from stilltrue.adapters.readers.english.transcripts.labels import Transcript


def find_transcript(text: str) -> Transcript | None:
    """The text's turns, or `None` if it is in no known layout.

    A turn may quote a chat in another layout. The outer one starts first, so it is the one read.
    """
    whatsapp = messengers.whatsapp(text)
    if whatsapp and messengers.starts_as_whatsapp(text):
        return whatsapp
    app = apps.read(text)
    others = [whatsapp, messengers.slack(text), *roles.read(text)]
    found = [each for each in others if each]
    if app:
        # The first turn of a copy may have lost its heading, so the first real heading counts.
        start = next(label.start for label in app.labels if label.end)
        around = (x for x in found if x.labels[0].start < start <= x.labels[-1].end)
        return min(around, key=_start, default=app)
    return min(found, key=_start, default=None) or names.read(text)


def _start(transcript: Transcript) -> int:
    return transcript.labels[0].start
