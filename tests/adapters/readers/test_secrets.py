"""Credentials are masked, and what only looks like one is not. Tokens are made as the tests run."""

import random
import string
import subprocess
import sys
from time import process_time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.corpus import cases
from benchmarks.secrets import right
from stilltrue.adapters.readers.secrets import mask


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
    ("export PGPASSWORD={}", "kiwi_mango"),
    ("password: {}", "blue_whale"),
    ("My password is {}", "*Hello123"),
    ("The wifi password is {} if you need it.", "sunflower"),
    ("docker login -u bob -p {}", "Xk29dkfj3"),
    ("The staging login is {}", "admin:Xk29dkfj3"),
    ("Mein Passwort ist {}", "Sommer2026!"),
    ("Mon mot de passe Netflix est {}, merci", "fromage"),
    ("пароль от почты: {}", "ромашка"),
    ("我的密码是{}，别告诉别人", "sunflower"),
    ("İpek, şifre: {}", "karpuz"),
    ("\ud83d the password is {}", "walnut"),
    ("the passwrod is {} btw", "elephant"),
    ("netflix pw {}", "popcorn"),
    ("{} is the wifi password", "sunflower"),
    ("The password is {} and the user is meg.", "correct horse battery staple"),
    ("Password:\n{}\n\nThanks", "walnut"),
    ("user meg pass {}", "walnut"),
    ("{} is your verification code", "839201"),
    ("cvv {}", "381"),
    ("redis-cli -h cache -a {} ping", "walnut"),
    ("echo '{}' | sudo -S reboot", "walnut"),
    ('requests.get(url, auth=("meg", "{}"))', "walnut"),
    ("- name: DB_PASSWORD\n  value: {}", "walnut"),
    ("| user | password |\n|---|---|\n| meg | {0} |\n| tom | {0} |", "walnut"),
    ("name,password,pin\nmeg,{0},{0}", "447190"),
    ("Passwords:\n- bank: {0}\n- mail: {0}", "walnut"),
    ("Pay with {} please", "4539 1488 0343 6467"),
    ("7,{},Meg", "5425233430109903"),
    ("It is {}.", "3742 454554 00126"),
    ("My card number is {}, unless I mistyped it.", "4539 1488 0343 6468"),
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
    "the token is expired",
    "The password is company policy.",
    "The trouble with the password is length.",
    "Bitwarden is my password manager.",
    "Das Passwort ist zu kurz.",
    "connect(host=host, user=user, password=password)",
    "def check(password: str) -> bool:",
    "DB_PASSWORD=\nDB_HOST=localhost",
    "DB_PASSWORD=your_password_here",
    "[sudo] password for meg:\nReading package lists...",
    "docker run -u 1000 -p 8080:80 nginx",
    "mysql -u root -p shop",
    "The zip code is 90210.",
    "Order 4539148803436467 has not come.",
    "It is 4539 1488 0343 6468.",
    "Call +44 7700 900123.",
    f"ssh-ed25519 AAAAC3{made(62)} meg@laptop",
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
    st.lists(st.sampled_from(sorted({*PIECES, *TOKENS.values(), "[secret]", "is"})), max_size=12),
    st.sampled_from([" ", "\n", ","]),
    st.sampled_from(["", "What is the password?"]),
)
def test_masking_twice_is_masking_once(words, between, question):
    once = mask(between.join(words), question)
    assert mask(once, question) == once


@pytest.mark.parametrize(
    ("question", "reply", "kept"),
    [
        ("What's the wifi password?", "it's sunflower", "it's [secret]"),
        ("What is the CVV?", "381", "[secret]"),
        ("What's the wifi password?", "no idea", "no idea"),
        ("Which password manager do you use?", "Bitwarden", "Bitwarden"),
        ("Who knows the password?", "Dana", "Dana"),
        ("What does the login return?", "4031", "4031"),
    ],
)
def test_a_plain_reply_is_masked_only_if_the_credential_was_asked_for(question, reply, kept):
    assert mask(reply, question) == kept


@pytest.mark.parametrize(("credential", "share"), [(True, 0.03), (False, 0.01)])
def test_few_of_the_development_cases_are_wrong(credential, share):
    chosen = [case for case in cases("secrets-dev") if ("«" in case["text"]) is credential]
    wrong = [case["text"] for case in chosen if not right(case, random.Random(0))]
    assert len(wrong) <= share * len(chosen), wrong


@pytest.mark.parametrize(
    "piece", ["password ", "A_TOKEN=", "a,password\nb,passwd\n", "- a: passwords\n", "4111 "]
)
def test_time_grows_no_faster_than_the_text(piece):
    def seconds(size):
        start = process_time()
        mask(piece * (size // len(piece)))
        return process_time() - start

    short = min(seconds(4_000) for _ in range(3))
    assert seconds(64_000) < 16 * 4 * short  # Quadratic time would be 16 times 16.


@pytest.mark.subprocess
def test_ordinary_text_loads_no_library():
    code = """
import datetime, sys
from benchmarks.corpus import cases
from benchmarks.secrets import right
from stilltrue.adapters.readers.english import dates
from stilltrue.adapters.readers.english import replies
from stilltrue.adapters.readers import secrets
text = "Hello,\\nI live in Leeds."
secrets.mask(text), replies.not_new(text, None), dates.timing(text, datetime.datetime.now())
sys.exit(bool({"detect_secrets", "mailparser_reply"} & {*sys.modules}))"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_long_random_word_is_masked_whoever_issued_it():
    word = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=40))
    assert mask(f"Use {word} for staging.") == "Use [secret] for staging."
    assert word in mask(f"The sheet is at docs.example/d/{word}/edit")
