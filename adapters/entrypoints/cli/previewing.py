"""What `listen --dry-run` prints: a chat's turns, and whose are heard."""

from collections.abc import Sequence

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli import showing
from stilltrue.adapters.files.chats import Chat, Turn
from stilltrue.application.wording import one_line

WIDTH = 70
"""The most characters that are shown of a turn."""


def show(chats: Sequence[Chat], *, as_json: bool) -> None:
    """Print how each chat was read."""
    if as_json:
        c.say_json(chats)
    else:
        c.say(*(line for chat in chats for line in _lines(chat)), "Nothing was stored.")


def _lines(chat: Chat) -> list[str]:
    lines = [f"Layout: {chat.layout or 'unknown'}. {c.count(len(chat.turns), 'turn')}:"]
    lines += [*map(_turn, chat.turns), *map(one_line, chat.notices)]
    if users := dict.fromkeys(turn.speaker for turn in chat.turns if turn.is_users):
        lines.append(
            f"The user is {one_line(', '.join(users))}. Only the turns marked * are heard."
        )
    else:
        lines.append("Nobody is taken to be the user. Name them with --user NAME.")
    if chat.among_people:
        lines.append("This is a chat among people, so nobody else's words are stored.")
    if chat.unclear_date:
        lines.append(f"{chat.unclear_date} needs --day-first or --month-first.")
    return lines


def _turn(turn: Turn) -> str:
    """A turn on one line. A long one keeps its end, where a missed label would show."""
    words = " ".join(turn.text.split())
    if len(words) > WIDTH:
        words = f"{words[: WIDTH // 2]} ... {words[-WIDTH // 2 :]}"
    return f"{'*' if turn.is_users else ' '} {one_line(turn.speaker)}: {showing.quoted(words)}"
