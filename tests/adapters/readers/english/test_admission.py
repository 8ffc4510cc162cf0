import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stilltrue.adapters.readers.english.admission import (
    Document,
    Qualification,
    Rejection,
    stance_in_context,
)
from stilltrue.adapters.readers.english.certainty import asserted_stance
from stilltrue.adapters.readers.english.sentences import qualify, split_sentences
from stilltrue.domain.values import Stance

quick = settings(derandomize=True, deadline=None, max_examples=150)

FLATTENED = [
    ("I sold my car, so I'll probably cycle.", "I will cycle."),
    ("I sold my car, so I'll probably cycle.", "I sold my car and will cycle."),
    ("The app doesn't store passwords.", "The app only stores passwords."),
    ("Coffee extends life, which is unproven.", "Coffee extends life."),
    ("The outage wasn't caused by DNS but by a certificate.", "The outage was caused by DNS."),
    ("Model B is faster than A, though the gap is within noise.", "Model B is faster than A."),
    ("The cache may be the cause.", "The cache is the cause."),
    ("We don't use MySQL.", "We use MySQL."),
    ("We use Postgres, not MySQL.", "We use MySQL."),
    ("Staging doesn't use TLS but prod uses TLS.", "Staging uses TLS."),
    ("Prod uses TLS, but staging doesn't.", "Staging uses TLS."),
    ("No customers were affected.", "Customers were affected."),
    ("Nobody has access to the vault.", "Everyone has access to the vault."),
    ("The patch does not, in our tests, leak memory.", "The patch leaks memory."),
    ("We no longer use Redis.", "We use Redis."),
    ("The drug failed to reduce pain.", "The drug reduced pain."),
    ("If the vendor signs, we launch in June.", "We launch in June."),
    ("If the vendor signs, we launch in June.", "The vendor signs."),
    ("The shop is open daily except Sunday.", "The shop is open daily."),
    ("It works everywhere, except on Windows.", "It works on Windows."),
    ("The claim that sugar causes acne was refuted.", "Sugar causes acne."),
    ("The claim that sugar causes acne was refuted.", "Sugar may cause acne."),
    ("The study may have been retracted.", "The study was retracted."),
    ("I think the cache is slow and the disk is full.", "The disk is full."),
    ("B is faster; the gap may be noise.", "B is faster."),
    ("B is faster, which may be a fluke.", "B is faster."),
    ("The fix works, I think.", "The fix works."),
    ("It is not true that the office is closing.", "The office is closing."),
    ("Sam says the cache may leak.", "Sam says the cache leaks."),
    ("The cache may not be the cause.", "The cache may be the cause."),
    ("A isn't signed and B isn't encrypted.", "A isn't signed and B is encrypted."),
    ("Neither Ana nor Bo approved the plan.", "Ana approved the plan."),
    ("The job ran without errors.", "The job ran with errors."),
    ("Ana says it is DNS, but Bo disagrees.", "It is DNS."),
    ("The API is not stable.", "The API is reliable."),
    ("Ana has never been to Japan.", "Ana has been to Japan."),
    ("The build failed, probably because of the cache.", "The cache made the build fail."),
    ("The test didn't pass.", "The test passed."),
    ("The feature is not available offline.", "The feature is available offline."),
    ("We did not remove the flag.", "We removed the flag."),
    ("Users can't upload unsigned files.", "Users can upload unsigned files."),
    ("Noted. Could you book the room that may be free?", "The room is free."),
    ("The client now raises an error if the URL is empty.", "The client now raises an error."),
]
FAITHFUL = [
    ("I sold my car, so I'll probably cycle.", "I sold my car."),
    ("The outage wasn't caused by DNS but by the proxy.", "The outage was caused by the proxy."),
    ("We could not log in until the key was renewed.", "The key was renewed."),
    ("A page never holds more than 50 rows.", "A page holds at most 50 rows."),
    ("The shop isn't open on Sundays.", "The shop is closed on Sundays."),
    ("We use Postgres, not MySQL.", "We use Postgres."),
    ("We don't use MySQL, we use Postgres.", "We use Postgres."),
    ("Sam doesn't drink and lives in Porto.", "Sam lives in Porto."),
    ("The test did not pass.", "The test failed."),
    ("We no longer use Redis.", "We stopped using Redis."),
    ("The cache is not enabled.", "The cache is disabled."),
    ("The tool is not only fast but also cheap.", "The tool is fast."),
    ("Sam says the port is 80.", "The port is 80."),
    ("The cache may be the cause.", "The cache is possibly the cause."),
    ("The cache helps, but only on small inputs.", "The cache helps only on small inputs."),
    (
        "The drug lowers blood pressure, at least in mice.",
        "The drug lowers blood pressure in mice.",
    ),
    ("If the vendor signs, we launch in June.", "We launch in June once the vendor signs."),
    ("The build failed, probably because of the cache.", "The build failed."),
    ("The deploy finished at 14:00, and it may rain tomorrow.", "The deploy finished at 14:00."),
    ("Although the cause is unclear, the outage ended at five.", "The outage ended at five."),
    ("That's wrong, the port is 8080.", "The port is 8080."),
    ("The job ran without errors.", "The job ran."),
    ("The migration finished on Monday with no downtime.", "The migration finished on Monday."),
    ("We could not log in, so we reset the password.", "We reset the password."),
    ("We could not log in.", "We were unable to log in."),
    ("No, the meeting is on Friday.", "The meeting is on Friday."),
    ("Ana, who doesn't drive, lives in Leeds.", "Ana lives in Leeds."),
    ("Model B is faster than A, though the gap is within noise.", "Model B may be faster than A."),
    ("The claim that sugar causes acne was refuted.", "It is false that sugar causes acne."),
    ("The server that has no backups is in Oslo.", "The server is in Oslo."),
    ("Prod uses TLS, but staging doesn't.", "Prod uses TLS."),
    ("Ana doesn't eat meat.", "Ana avoids meat."),
    ("The port is 80, not 8080.", "The service listens on port 80."),
    ("It's not Redis but Postgres that stores sessions.", "Postgres stores sessions."),
    ("I'm not sure the cache is the cause.", "The cache may be the cause."),
    ("I don't think the cache is the cause.", "The cache is probably not the cause."),
    ("A race condition cannot be ruled out.", "A race condition is possible."),
    ("The drug may help, but this has not been confirmed.", "The drug may help."),
    ("The drug helps, though the effect was not significant.", "The drug may help."),
    ("The release is on Monday, and there is no freeze.", "The release is on Monday."),
    ("Levels rose, suggesting that X regulates Y.", "Levels rose."),
    ("The invoice was paid; the refund might take a week.", "The invoice was paid."),
    ("The API doesn't support XML and returns JSON.", "The API returns JSON."),
    ("Don't forget that the office closes at five.", "The office closes at five."),
    ("The office closes at five, no exceptions.", "The office closes at five."),
]


def in_context(text, target):
    spans = split_sentences(text)
    at = next(at for at, (start, end) in enumerate(spans) if target in text[start:end])
    stance, (start, end) = stance_in_context(text, spans, at, at)
    return stance, text[start:end]


@pytest.mark.parametrize(("sentence", "statement"), FLATTENED)
def test_a_statement_that_says_more_than_its_sentence_is_rejected(sentence, statement):
    verdict = qualify(statement, quote=sentence, document=sentence)
    assert verdict.rejection is Rejection.STRIPPED_QUALIFIER
    assert verdict.dropped
    assert all(words in sentence for words in verdict.dropped)


@pytest.mark.parametrize(("sentence", "statement"), FAITHFUL)
def test_a_faithful_statement_is_admitted(sentence, statement):
    assert qualify(statement, quote=sentence, document=sentence).rejection is None


def test_a_rejection_names_the_sentence_and_the_dropped_words():
    sentence = "Model B is faster\nthan A, though the gap is within noise."
    document = f"We ran both models on Monday. {sentence} Costs fell."
    assert qualify(
        "Model B is faster than A.", quote="Model B is faster than A", document=document
    ) == Qualification(
        Rejection.STRIPPED_QUALIFIER, Stance.HEDGED, sentence, ("though the gap is within noise",)
    )


def test_a_dropped_attribution_is_admitted_as_reported():
    verdict = qualify("The port is 80.", quote="port is 80", document="Sam says the port is 80.")
    assert (verdict.rejection, verdict.stance) == (None, Stance.REPORTED)


def test_a_quote_must_occur_in_the_document():
    verdict = qualify("The port is 80.", quote="port is 80", document="The port is 443.")
    assert verdict.rejection is Rejection.QUOTE_NOT_FOUND


def test_a_quote_is_found_across_wrapping_curly_quotes_and_sentences():
    document = "Intro. It’s called “Orion”.\r\n  It may\r\nship soon. The end."
    verdict = qualify(
        "Orion may ship soon.", quote="""It's called "Orion". It may ship""", document=document
    )
    assert verdict.rejection is None
    assert verdict.sentence == "It’s called “Orion”.\r\n  It may\r\nship soon."


def test_the_most_doubtful_place_of_a_repeated_quote_decides():
    document = "On Monday the cache leaks. Lunch is at noon. Maybe the cache leaks all week."
    verdict = qualify("The cache leaks.", quote="the cache leaks", document=document)
    assert verdict.rejection is Rejection.STRIPPED_QUALIFIER
    assert verdict.sentence == "Maybe the cache leaks all week."


def test_a_neighbours_doubt_rejects_a_rewording_and_marks_a_verbatim_statement():
    document = "Deploys moved to 18:00. I may be wrong."
    reworded = qualify("Deploys run at 18:00.", quote="18:00", document=document)
    verbatim = qualify("Deploys moved to 18:00.", quote="18:00", document=document)
    assert (reworded.rejection, reworded.dropped) == ("stripped_qualifier", ("I may be wrong.",))
    assert verbatim == Qualification(None, Stance.HEDGED, document, ())


@pytest.mark.parametrize(
    ("text", "stance"),
    [
        ("Deploys moved. I may be wrong.", Stance.HEDGED),
        ("Deploys moved. Not sure though.", Stance.HEDGED),
        ("Deploys moved. Don't quote me on that.", Stance.HEDGED),
        ("Deploys moved. I'm not 100% sure.", Stance.HEDGED),
        ("Deploys moved. I think.", Stance.HEDGED),
        ("Deploys moved. Right?", Stance.HEDGED),
        ("Deploys moved. Can someone confirm?", Stance.HEDGED),
        ("Deploys moved. Take that with a grain of salt.", Stance.HEDGED),
        ("Deploys moved. I haven't checked.", Stance.HEDGED),
        ("Deploys moved. Could be wrong about that, it's been a while.", Stance.HEDGED),
        ("Deploys moved. This has not been confirmed.", Stance.HEDGED),
        ("Deploys moved. But only on weekdays.", Stance.HEDGED),
        ("Deploys moved. Assuming QA agrees.", Stance.HEDGED),
        ("deploys moved\nnot sure tho", Stance.HEDGED),
        ("I might be misremembering. Deploys moved.", Stance.HEDGED),
        ("Unconfirmed:\n- Lunch is free\n- Deploys moved", Stance.HEDGED),
        ("Deploys moved. At least that's what Sam said.", Stance.REPORTED),
        ("Deploys moved. Or so I heard.", Stance.REPORTED),
        ("Deploys moved. That's just a rumour.", Stance.REPORTED),
        ("Deploys moved. Sam told me.", Stance.REPORTED),
        ("Rumour has it:\n\nDeploys moved.", Stance.REPORTED),
        ("Deploys moved. Dana disagrees.", Stance.DISPUTED),
        ("Deploys moved. That turned out to be false.", Stance.DISPUTED),
        ("Deploys moved. This claim is no longer valid.", Stance.DISPUTED),
        ("Deploys moved. Update: this is obsolete.", Stance.DISPUTED),
        ("It is false that deploys moved. I may be wrong.", Stance.DISPUTED),
    ],
)
def test_a_bare_doubt_beside_a_sentence_is_read_with_it(text, stance):
    assert in_context(text, "eploys moved") == (stance, text)


@pytest.mark.parametrize(
    "text",
    [
        "Deploys moved. Maybe we can get lunch.",
        "Deploys moved. It may rain.",
        "Deploys moved. It is not true that lunch is free.",
        "Deploys moved. Any ideas?",
        "Deploys moved. What do you think?",
        "Deploys moved. Sam says the canteen is shut.",
        "Deploys moved. I'm not sure where to park.",
        "Deploys moved. I was wrong.",
        "Deploys moved. The cache helps, but only on small inputs.",
        "Deploys moved. The patch works, though we only ran it once.",
        "Deploys moved. The old note is wrong.",
        "Deploys moved. Rumour has it:\n- lunch is free",
        "That's wrong. Deploys moved.",
        "Lunch is free. Not sure though. Deploys moved.",
        "Lunch is free. I may be wrong.\n\nDeploys moved.",
    ],
)
def test_a_doubt_about_something_else_is_not(text):
    assert in_context(text, "Deploys moved") == (Stance.SETTLED, "Deploys moved.")


@pytest.mark.parametrize(
    ("text", "decisive"),
    [
        ("I sold my car, so I'll probably cycle.", True),
        ("I've quit the choir, so I might take up tennis.", True),
        ("We moved to Hull and I guess we'll get a dog.", True),
        ("I probably sold my car, so I'll probably cycle.", False),
        ("I heard the shop shut, so I'll probably cycle.", False),
        ("I missed a payment, so I might have lost my cover.", False),
        ("I got a letter, so I think the rent has gone up.", False),
        ("I checked the logs, so it might be the proxy.", False),
        ("I rang Bo, so I'll probably cycle, as apparently the bus has stopped.", False),
        ("I asked around, so I'll tell you the shop has probably shut.", False),
    ],
)
def test_only_doubt_about_the_speakers_own_plan_leaves_a_report_decisive(text, decisive):
    assert in_context(text, text)[0].decisive is decisive


def test_a_list_item_keeps_the_negation_of_its_lead_in():
    document = "We do not support:\n- Solaris\n- Windows"
    flat = qualify("We support Windows.", quote="Windows", document=document)
    assert (flat.dropped, flat.sentence) == (("not",), document)
    assert not qualify("We don't support Windows.", quote="Windows", document=document).rejection


sentences = st.sampled_from([text for pair in FLATTENED + FAITHFUL for text in pair])
documents = st.lists(sentences | st.text(), min_size=1, max_size=4).map(" ".join).filter(str.strip)


@quick
@given(documents, st.data())
def test_a_statement_equal_to_its_sentence_is_always_admitted(document, data):
    start, end = data.draw(st.sampled_from(split_sentences(document)))
    sentence = document[start:end]
    words = sentence.split()
    quote = " ".join(words[data.draw(st.integers(0, len(words) - 1)) :])
    verdict = qualify(sentence, quote=quote, document=document)
    assert verdict.rejection is None
    assert verdict.sentence in document


@quick
@given(sentences, sentences, st.sampled_from(Stance))
def test_the_stored_stance_is_no_more_settled_than_any_of_its_sources(
    statement, sentence, proposed
):
    stored = qualify(statement, quote=sentence, document=sentence, stance=proposed).stance
    for source in (proposed, asserted_stance(statement), asserted_stance(sentence)):
        assert stored.at_least(source) is stored


def document_of(text):
    return Document(text, split_sentences(text))


@pytest.mark.parametrize(
    ("text", "backs"),
    [
        ("Intro.\r\n\r\nThe  door\r\nis blue. It may rain.", True),
        ("Paint it.The door is blue.Then rest.", True),
        ("The door is blue. Lunch is free. That turned out to be false.", True),
        ("The door is red.", False),
        ("", False),
        ("The door is blue. This turned out to be false.", False),
        ("The door is blue. This claim is obsolete.", False),
        ("The door is blue. At least that's what Sam said.", False),
        ("Unconfirmed:\n- The door is blue.", False),
        ("It is not true that The door is blue.", False),
        ("The door is blue. That is false.\n\nMaybe The door is blue.", False),
    ],
)
def test_a_document_backs_a_sentence_that_it_holds_and_does_not_doubt(text, backs):
    assert document_of(text).backs("The door is blue.", Stance.SETTLED) is backs


def test_a_document_backs_a_doubt_that_has_not_grown():
    document = document_of("The door is blue. I may be wrong.")
    assert document.backs("The door is blue.", Stance.HEDGED)
    assert not document.backs("The door is blue.", Stance.REPORTED)


neighbours = st.sampled_from(
    ["I may be wrong.", "Sam told me.", "That is false.", "Unconfirmed:", "\n- ", "\n\n"]
)


@quick
@given(st.lists(sentences | neighbours, min_size=1, max_size=8).map(" ".join).filter(str.strip))
def test_an_unchanged_document_backs_all_that_it_admitted(text):
    document = document_of(text)
    for start, end in split_sentences(text):
        verdict = document.qualify(text[start:end], quote=text[start:end])
        assert document.backs(verdict.sentence, verdict.stance)


def test_a_quote_may_start_and_end_inside_words():
    assert qualify("Deploys moved.", quote="ploys mov", document="Deploys moved.").rejection is None
