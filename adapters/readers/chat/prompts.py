"""Makes `ChatReader`'s prompts. Each of a user's texts is masked, and is one JSON string."""

from collections.abc import Iterable, Iterator, Sequence

from stilltrue.adapters.readers.chat import instructions
from stilltrue.adapters.readers.chat.inert import inert_json
from stilltrue.adapters.readers.chat.model import Prompt
from stilltrue.adapters.readers.chat.quotes import Shown
from stilltrue.adapters.readers.chat.windows import Window
from stilltrue.adapters.readers.secrets import mask
from stilltrue.application.ports.reader import Candidate, Finding, Request

AROUND = 400
"""How many characters are shown from each end of a longer text that only gives the setting."""


def reading(request: Request, window: Window) -> Prompt:
    """The prompt to read a window against its memories.

    The memories come first, oldest first, so that a provider can cache what the last prompt had.
    """
    memories = (f"{n} {_memory(topics)}" for n, topics in enumerate(window.memories, 1))
    system = instructions.TURN if request.wants_statements else instructions.OBSERVATION
    return _prompt(system, ["MEMORIES", *memories, "", *_evidence(request, window.shown)])


def retirement(request: Request, shown: Shown, finding: Finding) -> Prompt:
    """The prompt for a second opinion on one memory, which shows no other."""
    memory = finding.candidate
    lines = [f"MEMORY {_memory([memory], dated=True)}"]
    lines += (f"PART {inert_json(Shown(memory.text).only(span).text)}" for span in finding.stale)
    if finding.due:
        lines.append(f"AS OF {finding.due.date()}")
    return _prompt(instructions.RETIREMENT, [*lines, "", *_evidence(request, shown)])


def order(request: Request, shown: Shown, words: Shown) -> Prompt:
    """The prompt for a second opinion on a standing instruction, or on an order to forget."""
    lines = [*_evidence(request, shown), f"WORDS {inert_json(words.text)}"]
    return _prompt(instructions.ORDER, lines)


def _prompt(system: str, lines: Iterable[str]) -> Prompt:
    return Prompt(system, "\n".join(lines), instructions.SCHEMAS[system])


def _memory(topics: Sequence[Candidate], *, dated: bool = False) -> str:
    """A memory's line. It has its day only if its words name a time, since a day costs tokens."""
    memory = topics[0]
    details = [
        ("after", memory.context),
        ("by", memory.speaker),
        ("of", memory.organisation),
        *(("replaced", each.replaced) for each in topics),
    ]
    parts = [inert_json(mask(memory.text, memory.context or ""))]
    parts += (f"{label} {_quoted(text)}" for label, text in details if text)
    if dated or memory.dates:
        parts.append(f"said {memory.at.date()}")
    return " ".join(parts)


def _evidence(request: Request, shown: Shown) -> Iterator[str]:
    start, end = shown.span
    setting = {
        "SPEAKER": request.speaker,
        "ORGANISATION": request.organisation,
        "USER'S LAST TURN": request.earlier,
        "ASSISTANT'S REPLY": request.reply,
    }
    if request.before not in f"{request.earlier}\n{request.reply}":
        setting["JUST BEFORE"] = request.before
    yield f"DATE {request.at.date()}"
    yield from (f"{label} {_quoted(text)}" for label, text in setting.items() if text)
    yield from (f"ALIAS {_quoted(x.name)} is {_quoted(x.other)}" for x in request.aliases)
    # The text may be one statement of a turn, or one window of a long text.
    turn = shown if request.turn == request.text else Shown(request.turn)
    if lead := turn.only((0, request.start + start)).text.strip():
        yield f"WORDS BEFORE TEXT {inert_json(_ends(lead))}"
    yield f"TEXT {inert_json(shown.text.strip())}"
    if rest := turn.only((request.start + end, len(request.turn))).text.strip():
        yield f"WORDS AFTER TEXT {inert_json(_ends(rest))}"


def _quoted(text: str) -> str:
    return inert_json(_ends(mask(text)))


def _ends(text: str) -> str:
    return text if len(text) <= 2 * AROUND else f"{text[:AROUND]} … {text[-AROUND:]}"
