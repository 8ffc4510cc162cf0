"""The `demo` command."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli import showing
from stilltrue.adapters.entrypoints.cli.inputs import flag, text_option
from stilltrue.adapters.entrypoints.cli.serve import PORT, serve_store
from stilltrue.adapters.entrypoints.cli.why import timeline
from stilltrue.adapters.entrypoints.demo import CHAT_QUERY, QUERY, Scene, converse, tell
from stilltrue.adapters.entrypoints.json_shape import to_json
from stilltrue.application.results import Heard
from stilltrue.application.store import Store
from stilltrue.domain.errors import InvalidInput, ModelError


def demo(
    serve: Annotated[
        bool, flag("--serve", "Then serve the store, to explore in a browser.")
    ] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The port for --serve.")
    ] = PORT,
    db: Annotated[
        str | None, text_option("PATH", "Keep the story in this new store, not a scratch one.")
    ] = None,
    namespace: c.Namespace = c.NAMESPACE,
    judge: c.JudgeName = None,
    reader: c.ReaderName = None,
    as_json: c.Json = False,
) -> None:
    """Run a chat and a short story through the real models, in a scratch store.

    Example: stilltrue demo
    """
    with _stage(db, namespace, c.choice(judge, reader)) as store:
        chat = _chat(store.within(f"{namespace}-chat"), quiet=as_json)
        scenes = []
        for scene in tell(store):
            if scene.report and scene.report.error:
                raise ModelError(scene.report.error)
            scenes.append(scene)
            if not as_json:
                c.say(*_scene(scene), "")
        found = store.recall(QUERY)
        if as_json:
            recalled = {**to_json(found), "rendered": found.render()}
            c.say_json({"chat": chat, "scenes": scenes, "recall": recalled})
        else:
            c.say(_title(f'What the agent reads now: stilltrue recall "{QUERY}"'), found.render())
            first = scenes[0].memories[0].id
            c.say("", _title(f"Every change can be explained: stilltrue why {first[: c.SHORT_ID]}"))
            c.say(*timeline(store.why(first)))
        if serve:
            serve_store(store, port)


@contextmanager
def _stage(db: str | None, namespace: str, chosen: c.Choice) -> Iterator[Store]:
    """Open an empty store for the demo, whose made-up story must never mix with real memories."""
    with TemporaryDirectory(prefix="stilltrue-demo-") as scratch:
        path = str(Path(scratch) / "demo.db") if db is None else db
        with c.open_store(path, namespace, chosen, create=True) as store:
            if store.log(limit=1):
                raise InvalidInput("That store holds records. Name a new one, or leave out --db.")
            yield store


def _chat(store: Store, quiet: bool) -> list[Heard]:
    def say(*lines: str) -> None:
        if not quiet:
            c.say(*lines)

    turns = []
    say(_title("A chat, turn by turn: store.listen(messages)"))
    for said, heard in converse(store):
        if heard.error:
            raise ModelError(heard.error)
        turns.append(heard)
        say(f"User: {said}")
        for memory in heard.memories:
            say(f"  {c.paint('kept', 'green')}        {c.short(memory.id)}  {memory.text}")
        if not heard.memories:
            say("  nothing to keep")
        for report in heard.reports:
            say(*(showing.verdict(each) for each in report.verdicts if each.action.retires))
    rendered = store.recall(CHAT_QUERY).render()
    say("", _title(f'What the agent reads: store.recall("{CHAT_QUERY}").render()'), rendered, "")
    return turns


def _title(text: str) -> str:
    return c.paint(text, bold=True)


def _scene(scene: Scene) -> list[str]:
    new, report = scene.observation, scene.report
    if new is None or not isinstance(new.at, datetime) or report is None:
        memories = [f"  {c.short(memory.id)}  {memory.text}" for memory in scene.memories]
        return [_title(scene.title), *memories]
    heading = f"{_title(scene.title)} ({new.source}, {showing.age(new.at)})"
    verdicts = showing.verdict_lines(report) or [f"  {showing.tally([report])}"]
    return [f"{heading}: {showing.quoted(new.text)}", *verdicts]
