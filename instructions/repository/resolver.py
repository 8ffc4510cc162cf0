"""Looks up a script or task, such as `lint` in `npm run lint`, as its runner would."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

from stilltrue.instructions.references.runners import RUNNERS
from stilltrue.instructions.repository.checkout import Checkout, Unreadable, joined
from stilltrue.instructions.repository.formats import MALFORMED
from stilltrue.instructions.repository.manifests import reader_of
from stilltrue.instructions.repository.runners import (
    composer,
    deno,
    just,
    make,
    mise,
    node,
    python,
    rake,
    task,
)
from stilltrue.instructions.rules.instruction_files import is_borrowed
from stilltrue.instructions.rules.targets import Answer, Lookup, strongest

_FAMILIES: dict[str, Callable[[Checkout, str, Lookup], Iterable[Answer]]] = {
    "composer": composer.answers,
    "deno": deno.answers,
    "just": just.answers,
    "make": make.answers,
    "mise": mise.answers,
    "npm": node.answers,
    "python": python.answers,
    "rake": rake.answers,
    "task": task.answers,
}


class Resolver:
    """Finds a name as a runner would. It only reads files, and runs no code of the project's."""

    def __init__(self, files: Checkout) -> None:
        self._files = files
        self._answer = cache(self._ask)

    def look_up(self, asked: Lookup, former: str) -> Answer:
        """Whether the runner of the command in `asked` would still find the name that it runs.

        A name that stands in no command may be defined by any runner. Only the `former` family of
        runners, whose manifest once had it, can then leave it in doubt.
        """
        if asked.call.program:
            return self._answer(RUNNERS[asked.call.program].family, asked)
        answers = ((family, self._answer(family, asked)) for family in _FAMILIES)
        return strongest(answer for family, answer in answers if answer.defined or family == former)

    def _ask(self, family: str, asked: Lookup) -> Answer:
        place = asked.lost.life.place
        folders = _with_parents([*asked.folders, posixpath.dirname(place)])
        if asked.anywhere:
            folders = list(dict.fromkeys([*folders, *self._projects]))
        found = strongest(self._in_folder(family, folder, asked) for folder in folders)
        return found if found.defined else strongest([found, *self._beyond_reach(asked)])

    def _in_folder(self, family: str, folder: str, asked: Lookup) -> Answer:
        try:
            return strongest(_FAMILIES[family](self._files, folder, asked))
        except Unreadable as error:
            return Answer(doubt=f"{error} can't be read")
        except MALFORMED:
            return Answer(doubt=f"a manifest in {folder or '.'}/ is not understood")

    def _beyond_reach(self, asked: Lookup) -> Iterator[Answer]:
        """Reasons why a name that wasn't found may still run, such as a generated manifest."""
        files, call, place = self._files, asked.call, asked.lost.life.place
        if call.option:
            yield Answer(doubt=f"here it may be the value of {call.option}")
        if not files.has(place) and files.may_come(place):
            yield Answer(doubt=f"{place} is no longer git's, and may be generated")
        if asked.named:
            # `named` joins every `cd` of a code block, but its author may have meant each to start
            # afresh. So `a/b` is also tried as `b`.
            parts = asked.named.split("/")
            ends = ["/".join(parts[first:]) for first in range(len(parts))]
            folders = [joined(folder, end) for folder in asked.folders for end in ends]
            was_there = any(place.startswith(f"{folder}/") for folder in folders)
            if not was_there and not any(map(files.is_tracked_folder, folders)):
                yield Answer(doubt="it is run in a folder that git doesn't have")
        if call.manifest:
            paths = [joined(folder, call.manifest) for folder in asked.folders]
            if place not in paths and not any(map(files.has, paths)):
                yield Answer(doubt="it is run from a manifest that isn't here")

    @cached_property
    def _projects(self) -> list[str]:
        manifests = (x for x in self._files.tracked if reader_of(x) and not is_borrowed(x))
        return _with_parents(sorted(map(posixpath.dirname, manifests)))


def _with_parents(folders: Iterable[str]) -> list[str]:
    """These folders and all above them in the repository, since most runners search upward."""
    found: dict[str, None] = {}
    for folder in folders:
        while folder not in found and not folder.startswith(("..", "/", "~")):
            found[folder] = None
            folder = posixpath.dirname(folder)
    return list(found)
