"""Schemathesis against the real server: no 500, and no reply outside the schema."""

import pytest
import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.adapters.entrypoints.http.serving import serving, tell_story
from tests.world import open_world

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
DESTRUCTIVE = ["retract", "retract_source", "erase", "erase_namespace"]


@pytest.fixture(scope="module")
def world():
    with open_world() as store, serving(store) as api:
        tell_story(store)
        store.observe("The gate is open.", trusted=False)
        ids = sorted(
            {entry.id: None for entry in store.log()}, key=lambda id: len(store.history(id))
        )
        schema = schemathesis.openapi.from_dict(api.get("/openapi.json").json())
        operations = [result.ok() for result in schema.get_all_operations()]
        yield api, ids, {each.definition.raw["operationId"]: each for each in operations}


def fuzz(api, ids, operation, mode):
    """The statuses that a route gave. Most ids and namespaces are made real, to get past a 404."""
    statuses = set()

    @settings(max_examples=settings.default.max_examples // 8)
    @given(operation.as_strategy(generation_mode=mode), st.sampled_from([*ids, None, None]))
    def attempt(case, id):
        if id:
            (case.query or {}).pop("namespace", None)
            (case.headers or {}).pop("Idempotency-Key", None)
            if "id" in (case.path_parameters or {}):
                case.path_parameters["id"] = id
        statuses.add(case.call_and_validate(base_url=str(api.base_url), checks=CHECKS).status_code)

    attempt()
    return statuses


@pytest.mark.parametrize("mode", [GenerationMode.NEGATIVE, GenerationMode.POSITIVE])
def test_generated_requests_get_documented_replies(world, mode):
    api, ids, operations = world
    names = [name for name in operations if name not in (*DESTRUCTIVE, "feed", "health", "metrics")]
    found = [fuzz(api, ids, operations[name], mode) for name in names + DESTRUCTIVE]
    expected = 422 if mode is GenerationMode.NEGATIVE else 200
    assert sum(expected in statuses for statuses in found) > len(found) / 2


def test_every_read_of_every_real_record_is_within_the_schema(api, store, story):
    store.keep(story["roof"], why="I looked.")
    store.undo(story["roof"])
    store.retract(store.observe("The gate is open.").observation_id)
    store.erase(story["gate"])
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json").json())
    ids = {entry.id for entry in store.log()}
    for operation in (result.ok() for result in schema.get_all_operations()):
        if operation.method == "get" and operation.path != "/v1/feed":
            paths = [{"id": id} for id in ids] if "{id}" in operation.path else [{}]
            cases = [operation.Case(path_parameters=path) for path in paths]
            replies = [
                c.call_and_validate(base_url=str(api.base_url), checks=CHECKS) for c in cases
            ]
            assert 200 in {reply.status_code for reply in replies}
