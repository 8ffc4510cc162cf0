"""A chat model for `tests.world`'s sentences. It knows only what `ChatReader`'s prompts show.

Run as a script, it is a command that reads a prompt on stdin.
"""

import json
import re
import shlex
import sys

COMMAND = shlex.join([sys.executable, "-I", __file__])

_CLAIM = re.compile(r"The (\w+) is (\w+)\.( Just kidding\.)?")
_STRING = r'("(?:[^"\\]|\\.)*")'


def field(messages, label):
    found = re.search(rf"^{label} {_STRING}", messages[-1]["content"], re.MULTILINE)
    return found and json.loads(found[1])


def memories(messages):
    found = re.findall(rf"^(\d+) {_STRING}", messages[-1]["content"], re.MULTILINE)
    return {json.loads(text): int(number) for number, text in found}


def reads_the_world(messages):
    if field(messages, "MEMORY"):
        return '{"answer": "false"}'
    claims = list(_CLAIM.finditer(field(messages, "TEXT")))
    statements = [{"quote": x[0], "kind": "not_meant" if x[3] else "fact"} for x in claims]
    findings = [
        {"memory": number, "quote": x[0], "relation": "confirmed" if x[2] in text else "superseded"}
        for text, number in memories(messages).items()
        for x in claims
        if f"The {x[1]} is " in text and not x[3]
    ]
    return json.dumps({"statements": statements, "findings": findings})


class Script:
    """Gives these replies in order. A finding's `memory` may be given as the memory's text."""

    def __init__(self, *replies):
        self.replies, self.asked = list(replies), []

    def __call__(self, messages):
        self.asked.append(messages)
        reply = self.replies.pop(0)
        if isinstance(reply, dict):
            numbers = memories(messages)
            found = reply.get("findings", [])
            found = [{**x, "memory": numbers.get(x["memory"], x["memory"])} for x in found]
            return json.dumps({**reply, "findings": found})
        return reply

    @property
    def sent(self):
        return "\n".join(message["content"] for chat in self.asked for message in chat)


if __name__ == "__main__":
    print(reads_the_world([{"content": sys.stdin.read()}]))
