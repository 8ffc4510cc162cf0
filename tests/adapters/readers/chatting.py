"""Replies in the form that OpenAI-compatible servers give them."""

import json
import math
from contextlib import contextmanager

import pytest

from stilltrue.adapters.readers.chat import wording
from stilltrue.application.ports.judge import Pair
from tests.adapters.readers.chat_model import reads_the_world
from tests.adapters.readers.loopback import serving

SETTINGS = [f"STILLTRUE_CHAT_{name}" for name in ("URL", "MODEL", "KEY", "PRICE", "OPTIONS")]


def completion(tokens):
    """A reply whose first token has these probabilities."""
    top = [{"token": token, "logprob": math.log(p)} for token, p in tokens.items()]
    choice = {"logprobs": {"content": [{**top[0], "top_logprobs": top}]}}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 300, "completion_tokens": 1}}, {}


def answer(content, end="stop", usage=(2000, 50), **more):
    """A reply with text, and no log-probabilities."""
    message = {"role": "assistant", "content": content}
    counts = dict(zip(("prompt_tokens", "completion_tokens"), usage, strict=False))
    choice = {"index": 0, "message": message, "finish_reason": end}
    return 200, {"choices": [choice], "usage": counts, **more}, {}


def reading(body):
    return answer(reads_the_world(body["messages"]))


@contextmanager
def reading_server():
    """A server whose model reads the sentences of `tests.world`."""
    with serving(reading) as server, named(server.url):
        yield server


def pair_in(body):
    return Pair(**json.loads(body["messages"][1]["content"].splitlines()[0]))


def is_second(body):
    return body["messages"][0] == wording.messages(pair_in(body), second=True)[0]


def believing(classes):
    """A model that gives each class, by the letter that the prompt has for it, a probability."""

    def reply(body):
        lines = body["messages"][0]["content"].splitlines()
        letter = {line[3:]: line[0] for line in lines if line}
        given = classes(pair_in(body)) if callable(classes) else classes
        return completion({letter[wording._MEANINGS[name]]: p for name, p in given.items()})

    return reply


@contextmanager
def named(url):
    """The environment names this endpoint, and has no other setting of the chat judge."""
    with pytest.MonkeyPatch.context() as patch:
        for name in SETTINGS:
            patch.delenv(name, raising=False)
        patch.setenv("STILLTRUE_CHAT_URL", f"{url}/v1/")
        patch.setenv("STILLTRUE_CHAT_MODEL", "tiny")
        yield


@contextmanager
def chat_server(classes):
    with serving(believing(classes)) as server, named(server.url):
        yield server
