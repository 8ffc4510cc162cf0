"""Hosts that are a dictionary, and fail when told to."""

from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count

from attrs import evolve

from stilltrue.hosts import Item, marks
from tests.world import day

WHOLE = "The door is red, and the car is fast."


class Crash(BaseException):
    """Nothing catches it, as if the process had died."""


class Notes:
    """No more than the first release's docs ask for."""

    name = "notes"
    reads_left = 10**6
    _failing = None

    def __init__(self, **texts):
        self.items = {key: Item(key, text, day(0)) for key, text in texts.items()}

    def read(self):
        for item in self.items.values():
            self.reads_left -= 1
            if self.reads_left < 0:
                raise ConnectionError("reset")
            yield item

    def mark(self, item, memory):
        self.put(item.key, evolve(item, retired=not memory.status.live))

    def hidden(self):
        return sorted(key for key, item in self.items.items() if item.retired)

    def shown(self):
        return sorted(item.text for item in self.items.values() if not item.retired)

    def put(self, key, item):
        self._step()
        if item:
            self.items[key] = item
        else:
            del self.items[key]
        self._step()

    @contextmanager
    def failing(self, step, failure):
        """Fail once: at an even step just before a write, and at an odd one just after."""
        self._failing = count(step, -1), failure
        yield
        self._failing = None

    def _step(self):
        if self._failing and next(self._failing[0]) == 0:
            raise self._failing[1]()


class Stamping(Notes):
    """Every write moves an item's date."""

    def mark(self, item, memory):
        super().mark(evolve(item, at=datetime.now(UTC)), memory)


class Writable(Notes):
    _numbers = count()

    def mark(self, item, memory):
        super().mark(evolve(item, doubts=marks(memory)), memory)

    def write_back(self, copy):
        key = f"copy{next(self._numbers)}"
        self.put(key, Item(key, copy.text, doubts=marks(copy.memory), copy_of=copy.memory.id))
        return True

    def take_out(self, item):
        self.put(item.key, None)
