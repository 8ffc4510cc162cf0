from tests.adapters.entrypoints.http.serving import serving
from tests.world import live

CHAT = {"messages": [{"role": "user", "content": [{"type": "text", "text": "The door is red."}]}]}


def test_a_pasted_chat_is_read_and_nothing_is_stored(api, store):
    body = {"text": "Dana: I moved.\nBo: So did I.", "users": ["Bo"]}
    turns = api.post("/v1/read-chat", json=body).json()["turns"]
    assert [(x["speaker"], x["is_users"]) for x in turns] == [("Dana", False), ("Bo", True)]
    for text in ("", "[]", "User: half \\ud83d"):
        headers = {"Content-Type": "application/json"}
        reply = api.post("/v1/read-chat", content=f'{{"text": "{text}"}}', headers=headers)
        assert reply.status_code in (200, 422)
    assert store.log() == []


def test_only_the_chosen_turns_of_a_pasted_chat_are_heard(api, store):
    body = {"text": "Dana  10:32 AM\nThe door is red.\nBo  10:33 AM\nThe roof is flat."}
    for wrong in ({}, {"turns": []}, {"turns": [2]}, {"users": ["Kim"]}):
        assert api.post("/v1/listen-chat", json=body | wrong).status_code == 422
    assert api.post("/v1/listen-chat", json=body | {"turns": [1]}).status_code == 200
    assert [(x.text, x.speaker) for x in store.memories()] == [("The roof is flat.", None)]


def test_a_chat_is_heard_once_and_erased_by_its_key(api, store):
    first, again = (api.post("/v1/listen", json=CHAT | {"key": "a"}).json() for _ in "12")
    assert [memory["text"] for memory in first["memories"]] == live(store) == ["The door is red."]
    assert again["reports"] == []
    assert api.post("/v1/erase-conversation", json={"key": "b"}).status_code == 404
    assert api.post("/v1/erase-conversation", json={"key": "a"}).json()["erased"]
    assert live(store) == []


def test_a_deferred_chat_is_accepted_and_a_bad_one_refused(api):
    assert api.post("/v1/listen", json=CHAT | {"defer": True}).status_code == 202
    refused = api.post("/v1/listen", json={"messages": [{"role": "usr", "content": "Hi"}]})
    assert (refused.status_code, "Message 1" in refused.text) == (422, True)


def test_a_retry_after_a_restart_gets_what_the_first_try_heard(store):
    replies = []
    for _ in range(2):
        with serving(store) as api:
            replies.append(api.post("/v1/listen", json=CHAT, headers={"Idempotency-Key": "k"}))
    assert replies[0].json()["memories"] == replies[1].json()["memories"] != []


def test_an_erasure_retried_after_a_restart_spares_what_was_heard_since(store):
    statuses = []
    for text in ("The door is red.", "The gate is wide open."):
        store.listen([("user", text)], key="a")
        with serving(store) as api:
            key = {"Idempotency-Key": "k"}
            reply = api.post("/v1/erase-conversation", json={"key": "a"}, headers=key)
            statuses.append(reply.status_code)
    assert (statuses, live(store)) == ([200, 410], ["The gate is wide open."])


def test_recall_gives_what_ended(api, store):
    store.remember("The door is red.")
    store.observe("The door is gone.")
    found = api.post("/v1/recall", json={"query": "door"}).json()
    assert (found["memories"], found["ended"][0]["text"]) == ([], "The door is red.")
