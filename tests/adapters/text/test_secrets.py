"""Credentials are masked, and what only looks like one is not. Tokens are made as the tests run."""

import random
import string
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.adapters.text.secrets import mask


def made(size, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(size).choices(letters, k=size))


HEX = "0123456789abcdef"
TOKENS = {
    "AWS": "AKIA" + made(16, string.ascii_uppercase),
    "GitHub": "ghp_" + made(36),
    "GitHub, fine-grained": "github_pat_" + made(22) + "_" + made(59),
    "GitLab": "glpat-" + made(20),
    "Slack": "-".join(["xoxb", made(12, string.digits), made(13, string.digits), made(24)]),
    "Stripe": "_".join(["sk", "live", made(99)]),
    "OpenAI": "sk-proj-" + made(150),
    "Anthropic": "sk-ant-api03-" + made(95),
    "Google": "AIza" + made(35),
    "Hugging Face": "hf_" + made(34, string.ascii_letters),
    "an unknown issuer": "abc." + made(60),
    "JWT": ".".join(["eyJ" + made(33), "eyJ" + made(900), made(43)]),
}
STATED = [
    ("The newsletter uses SendGrid, and the password for it is {}.", "Fake-example-4471"),
    ("my password is {}", "sunshine"),
    ("The wifi password's {} if you need it", "Otter&Lamp"),
    ("I changed my password to {} yesterday.", "walnut77"),
    ("The password to the NAS is now {}, tell Meg.", "walnut77"),
    ('The password is "{}".', "open the door"),
    ("user: meg\npassword: {}\nport: 22", "walnut"),
    ("DB_PASSWORD={}", "walnut77"),
    ('{{"dbPassword": "{}", "port": 5432}}', "walnut"),
    ("Server=db;Pwd={};Database=shop", "walnut77"),
    ("Log in with password {} and look.", "walnut77"),
    ("{} is my wifi password", "walnut77"),
    ("My passphrase is {}.", "otter lamp walnut river"),
    ("Use {} as the password.", "walnut77"),
    ("The password was changed from {0} to {0}.", "walnut77"),
    ("The password for the old server in the Leeds office, if you need it, is {}", "Spring"),
    ("The password is **{}**", "walnut77"),
    ("<password>{}</password>", "walnut"),
    ("mysql -u root -p{} shop", "walnut77"),
    ("The code for the front door is {}", "4471"),
    ("token={} is the one", made(500)),
    ("Her password (the old one) used to be {}", "walnut77"),
    ("Here is the token you wanted: {}", made(32)),
    ("Sign in as meg with {}", "Walnut77!"),
    ('It has the password "{}".', "open sesame"),
    ("The app password is {}.", "abcd efgh ijkl mnop"),
    ("https://example.com/api/webhooks/1234/{}", made(68)),
    ("Tom's password, which he never changes, is {}", "walnut77"),
    ("I use {} for my password.", "Walnut77!"),
    ("The signing secret Slack shows is {}.", made(32, HEX)),
    ("My PIN is {}.", "4471"),
    ("The door code is {}", "12 34 56"),
    ("The login is {}", "meg / walnut77"),
    ("The API key for the weather service is {}.", made(32, HEX)),
    ("export SERVICE_TOKEN={}", made(40)),
    ("postgres://meg:{}@db.example.com/shop", "wal@nut"),
    ("redis://:{}@localhost", "walnut"),
    ("https://{}@example.com/repo.git", made(40, HEX)),
    ("https://example.com/a?access_token={}&page=2", made(30)),
    ("Authorization: Bearer {}", made(30)),
    ("curl -u meg:{} https://example.com", "walnut"),
]
HARMLESS = [
    f"Commit {made(40, HEX)} fixed it.",
    f"The cache key is {made(32, HEX)}.",
    f"Customer cus_{made(14)} paid with pi_{made(24)}.",
    "Request 123e4567-e89b-12d3-a456-426614174000 is for ORD-48231.",
    "The private key is ~/.ssh/id_ed25519.",
    "The password is stored in 1Password.",
    "My password is wrong.",
    "The password is too short.",
    "The password is case-sensitive.",
    "The passphrase is required only once.",
    "I forgot my password and need to reset it.",
    "Send the password to Meg.",
    "The password is $DB_PASSWORD.",
    "password = os.environ['DB_PASSWORD']",
    "The key is patience.",
    "The token limit is 128000.",
    "Bump jsonwebtoken to 9.0.2-beta1",
    "The token for the job is OPS-4417.",
    "The API key is config/prod1.yaml",
    "The password manager is 1Password.",
    "The password for it is in Bitwarden and my dog is Otto.",
    "We log in with OAuth2.",
    "The KMS key is 123e4567-e89b-12d3-a456-426614174000.",
    "https://example.com/docs/webhooks/about-validating-webhook-deliveries",
    f"integrity sha512-{made(86)}==",
    "We pin 3.11.2 in CI.",
    "Pass :class:`ValueError` to skip it.",
    "Use Bearer authentication.",
    "See https://example.com:8080/a@b and ssh://git@example.com/repo.",
    "postgres://user:${PASSWORD}@db/shop",
    "The branch is api-rate-limiting-for-login-v2.",
]


@pytest.mark.parametrize("issuer", TOKENS)
def test_a_token_is_known_by_its_form(issuer):
    assert mask(f"Try {TOKENS[issuer]}, then tell me.") == "Try [secret], then tell me."


@pytest.mark.parametrize(("text", "value"), STATED)
def test_a_stated_credential_is_masked_and_nothing_else(text, value):
    assert mask(text.format(value)) == text.format("[secret]")


@pytest.mark.parametrize("end", [True, False])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", " "])
def test_a_private_key_is_masked_even_if_cut_short(newline, end):
    edge = "-----{} RSA PRIVATE" + " KEY-----"
    lines = [edge.format("BEGIN"), made(64), made(63), *["Ab==", edge.format("END")] * end]
    assert (
        mask(f"Here: {newline.join(lines)}\nI live in Leeds.") == "Here: [secret]\nI live in Leeds."
    )


@pytest.mark.parametrize("text", HARMLESS)
def test_hashes_ids_paths_and_talk_are_left(text):
    assert mask(text) == text


PIECES = {word for text, value in STATED for word in text.format(value).split()}


@given(
    st.lists(st.sampled_from(sorted({*PIECES, *TOKENS.values(), "[secret]", "is"})), max_size=12)
)
def test_masking_twice_is_masking_once(words):
    once = mask(" ".join(words))
    assert mask(once) == once


def test_ordinary_text_loads_no_library():
    code = """
import datetime, sys
from stilltrue.adapters.text import dates, replies, secrets
text = "Hello,\\nI live in Leeds."
secrets.mask(text), replies.not_new(text, None), dates.timing(text, datetime.datetime.now())
sys.exit(bool({"detect_secrets", "mailparser_reply"} & {*sys.modules}))"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_long_random_word_is_masked_whoever_issued_it():
    word = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=40))
    assert mask(f"Use {word} for staging.") == "Use [secret] for staging."
    assert word in mask(f"The sheet is at docs.example/d/{word}/edit")
