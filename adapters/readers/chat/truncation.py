"""Tells from a server's count of tokens that it cut a prompt short, and answered all the same.

Ollama keeps half of its context of a prompt that doesn't fit. The model then never sees most of
the memories, and its answer would read as "nothing changed".
"""

import re
from collections.abc import Mapping
from typing import Any

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_PUNCTUATION = r"!-/:-@\[-`{-~"
_PIECE = re.compile(
    rf"[{_IDEOGRAPHS}]{{1,2}}|[0-9]{{1,3}}|[{_PUNCTUATION}]+"
    rf"|[^\s0-9{_PUNCTUATION}{_IDEOGRAPHS}]{{1,10}}"
)
"""A stretch of text for which any tokenizer needs about one token, or more."""
_LEAST_SHARE = 0.75
"""A whole prompt has at least this many tokens for each piece: a token may join two pieces."""
_SMALLEST_CONTEXT = 500
"""A lower count is a placeholder, or leaves out cached tokens, unless the server is Ollama."""


def was_cut(prompt: str, tokens_read: int, completion: Mapping[str, Any]) -> bool:
    """Whether `tokens_read` is too few for this prompt. With no count, nothing is known."""
    least_believed = 1 if completion.get("system_fingerprint") == "fp_ollama" else _SMALLEST_CONTEXT
    return least_believed <= tokens_read < _LEAST_SHARE * len(_PIECE.findall(prompt))
