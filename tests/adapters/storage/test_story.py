"""Every use case, through `Store`, on every database."""

from attrs import evolve

from stilltrue import Status
from tests.adapters.storage import story
from tests.adapters.storage.support import day, open_store, run_sql, texts_of


def test_a_whole_history_reads_the_same_on_every_database(db):
    with open_store(db, story.script) as store:
        story.tell(store)
        log = store.log()
        assert texts_of(store.memories()) == story.LIVE
        assert texts_of(store.memories(Status.EXPIRED)) == [
            "The blog is private.",
            "The sale is on.",
        ]
        assert len(store.review()) == 5
        assert [refusal.text for refusal in store.rejections()] == ["The roof is leaking."]

        (now,) = store.recall("port", 1).memories
        (then,) = store.recall("port", 1, as_of=day(3.5)).memories
        (believed,) = store.recall("port", 1, known_at=log[0].recorded_at).memories
        assert [m.text[-3:] for m in (believed, then, now)] == ["80.", "81.", "82."]
        assert store.get(believed.id[:8], version=1).status is Status.ACTIVE
        assert store.history(believed.id) == [x.event for x in log if x.id == believed.id]
        evidence = store.get(believed.id).closed_by.observation_id
        assert store.observation(evidence).text == "The port is 81."
        assert believed.id in [verdict.memory_id for verdict in store.report(evidence).verdicts]
        assert store.why(believed.id).steps
        assert store.observe("The port is 83.", dry_run=True).verdicts
        assert store.what_if(store.policy) == []
        assert store.what_if(evolve(store.policy, replace_min=0.0)) != []

        listed = store.memories()
        assert store.memories(limit=3, after=listed[1].id) == listed[2:5]
        assert store.verify() == []
        store.rebuild(reindex=True)
        assert (store.verify(), store.memories(), store.log()) == ([], listed, log)
        assert texts_of(store.recall("port", 1).memories) == ["The port is 82."]

        other = store.within("other")
        assert (store.namespaces(), store.pending(), other.pending()) == (
            ["default", "other"],
            0,
            1,
        )
        assert texts_of(other.recall("port").memories) == ["The port is 2222."]
        other.erase_namespace()
        assert (other.memories(), other.verify(), store.memories()) == ([], [], listed)


def test_verify_finds_damaged_projections_and_rebuild_mends_them(shared_db):
    with open_store(shared_db, story.script) as store:
        story.tell(store)
        for damage in (
            "UPDATE records SET status = 'refuted' WHERE status = 'active'",
            "DELETE FROM records",
            "DELETE FROM vectors",
        ):
            run_sql(shared_db, damage)
            assert store.verify()
            store.rebuild()
            assert store.verify() == []
            assert texts_of(store.recall("anything", 20).memories) == story.LIVE
