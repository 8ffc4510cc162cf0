"""Tokens and private keys that are known by their own form, whatever words are near them."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from stilltrue.adapters.readers.credentials.values import looks_random
from stilltrue.domain.values import Span

# The plugins of detect-secrets that know a token by its form.
_PLUGINS = "aws azure_storage_key discord github_token gitlab_token jwt mailchimp openai"
_PLUGINS += " pypi_token sendgrid slack square_oauth stripe telegram_token"
_RUN = r"[\w+/=.:-]{20,}"
# How many characters of a `_RUN` are searched for a token. Some patterns of detect-secrets take
# more than linear time.
_LONGEST = 300
# API keys of the many vendors that detect-secrets lacks: a known prefix such as `hf_` and 20 or
# more characters, or any short prefix and 36 or more, which is longer than most ids.
_ISSUED = (
    r"(?<![\w/.-])(?:(?:[sr]k|pat|key|tok|token|secret|api|[a-z]{1,8}_(?:pat|sk|key|api|token)"
    r"|gsk|hf|npm|xai|pplx|r8|whsec|shp[a-z]{2}|dop|ntn|sbp|xapp|xox[a-z]|nvapi|tvly|GOCSPX)[_-]"
    r"|AIza|dapi|ATATT|PMAK-|lsv2_|(?!sha\d|cs_)[a-z]{2}[a-z\d]{0,6}[._-](?=[\w-]{36})"
    r"(?=[^A-Z]{0,20}[A-Z]))[\w-]{20,}"
)
# A long token from any vendor, with no known prefix needed. It leaves out look-alikes: ids
# (shorter, or in a path), hashes (bare hex, or marked as in `sha256`) and public SSH keys (which
# start with AAAA).
_BARE = (
    r"(?<![^\s\"'`(:=])(?<!SHA256:)(?!(?i:sha|blake|md5)|AAAA[BCE][23])(?:"
    r"(?:[a-z]{2,8}\.)?(?:[a-z]{2,8}[._-])?(?=\w{0,99}[g-z])(?=\w{0,99}[G-Z])[^\W_]{32,}+"
    r"|[a-z]{2,3}_(?=[^\W_]{0,9}[A-Z])\w{28,}+|[A-Z]{4}-[A-Z\d]{27,}+"
    r"|[^\W_]{2,20}[._-][\da-f]{64}(?:-\w+)?)(?![\w/+=-]|\.\w)"
)
_KEY_BLOCK = (
    r"-{4,5} ?BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
    r"(?:(?:\s|\\[rn]|>)*+(?:[A-Za-z0-9+/=]{16,}+|[A-Z][\w-]{3,12}: .*|[\w+/=]++"
    r"(?=\s*+(?:\\n)?[-=])))++"
    r"(?:(?:\s|\\[rn]|>)*+-{4,5} ?END [A-Z0-9 ]{0,40}-{4,5})?"
)


def tokens(text: str) -> Iterator[Span]:
    """Yield the span of each API token or private key that its form alone gives away."""
    yield from _issued(text)
    yield from (block.span() for block in re.finditer(_KEY_BLOCK, text))
    yield from (word.span() for word in re.finditer(_BARE, text) if looks_random(word[0]))


@cache
def _patterns() -> list[re.Pattern[str]]:
    modules = (import_module(f"detect_secrets.plugins.{name}") for name in _PLUGINS.split())
    lists = (getattr(each, "denylist", ()) for module in modules for each in vars(module).values())
    return [pattern for each in lists if isinstance(each, list | tuple) for pattern in each]


def _issued(text: str) -> Iterator[Span]:
    for run in re.finditer(_RUN, text):
        start, end = run.start(), run.start() + len(run[0].rstrip(".:"))
        if not re.search(r"\d|[A-Z]{2}", run[0]):
            continue
        for pattern in _patterns():
            found = pattern.search(run[0][:_LONGEST])
            if found and not run[0][: found.start()][-1:].isalnum():
                yield start + found.start(), end
        if (issued := re.search(_ISSUED, run[0][:_LONGEST])) and looks_random(issued[0]):
            yield start + issued.start(), end
