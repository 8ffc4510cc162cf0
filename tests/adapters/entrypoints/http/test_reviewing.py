import json

from stilltrue.adapters.entrypoints.http.access import Grant, Tokens
from tests.adapters.entrypoints.http.serving import fault, serving


def test_a_stale_version_is_a_conflict_that_says_what_changed(api, story):
    path = f"/v1/memories/{story['roof']}"
    seen = {"version": api.get(path).json()["version"], "by": "Ana"}
    assert api.post(f"{path}/keep", json=seen).is_success
    for verb in ("keep", "undo"):
        reply = api.post(f"{path}/{verb}", json=seen)
        assert fault(reply) == (409, "changed") and "Kept by Ana" in reply.text


def test_a_preview_streams_its_steps_and_ends_with_any_failure(api, judge, story):
    def steps(text):
        lines = api.post("/v1/preview", json={"text": text}).text.split("\n\n")
        return [json.loads(line.removeprefix("data: ")) for line in lines if line]

    assert [(x["done"], x["total"]) for x in steps("The gate is open.")] == [(0, 2), (1, 2), (2, 2)]
    judge.down = True
    assert steps("The gate is ajar.")[-1]["error"]["code"] == "model_error"
    assert fault(api.post("/v1/preview", json={"text": " "})) == (422, "invalid_input")


def test_all_namespaces_means_only_those_that_the_token_reaches(store, judge):
    for name in ("ours", "theirs"):
        store.within(name).remember("The door is red.")
        store.within(name).observe("The door is blue.", source="form", trusted=False)
    judge.down = True
    store.within("theirs").observe("The door is pink.")
    grant = Grant(token="ours-0123456789ab", namespaces=("ours", "new"))
    with serving(store, tokens=Tokens([grant])) as api:
        api.headers["Authorization"], api.params = f"Bearer {grant.token}", {"all_namespaces": True}
        assert api.get("/v1/status").json()["pending"] == 0
        for reply in (api.get("/v1/review"), api.post("/v1/dismiss", json={"source": "form"})):
            assert [memory["namespace"] for memory in reply.json()] == ["ours"]
    assert store.within("theirs").review()


def test_a_doubt_is_offered_as_a_question_and_can_be_read_again(api, store, judge):
    store.remember("The shed is red.")
    store.observe("The shed is odd.")
    found = api.post("/v1/recall", json={"query": "shed", "limit": 1}).json()
    assert found["questions"] == ['You said "The shed is red". Is that still so?']
    judge.script = lambda _: "unrelated"
    for dry_run in (True, False):
        (outcome,) = api.post("/v1/review", json={"dry_run": dry_run}).json()
        assert (outcome["outcome"], bool(store.review())) == ("cleared", dry_run)
