def test_a_decision_on_an_old_version_is_refused(cli):
    id = cli.remember("The door is red.")
    cli("freeze", id, "--if-version", "1", "--by", "Ana")
    for verb in ("keep", "undo"):
        assert "Frozen by Ana" in cli(verb, id, "--if-version", "1", exit=2).output


def test_a_source_is_reviewed_and_dismissed_across_namespaces(cli):
    for name in ("a", "b"):
        cli.remember("The door is red.", "--namespace", name)
        cli.observe("The door is blue.", "--source", "form", "--untrusted", "--namespace", name)
    assert "in the namespace b" in cli("review", "--all-namespaces").output
    assert "for 2 memories" in cli("dismiss", "form", "--all-namespaces").output
    assert "No untrusted evidence" in cli("dismiss", "form", "--namespace", "a").output


def test_search_lists_retired_memories_by_a_part_of_their_source(cli):
    cli.remember("The door is red.", "--source", "Wiki")
    cli.observe("The door is blue.")
    found = cli("search", "door", "--source-contains", "wik").output
    assert "superseded" in found and "blue" not in found
    assert cli.texts("--all", "--source-contains", "WIK") == ["The door is red."]


def test_the_reader_goes_through_the_queue_after_a_dry_run(cli):
    id = cli.remember("The door is red.")
    cli.observe("The door is odd.")
    assert cli.json("recall", "door")["questions"] == [
        'You said "The door is red". Is that still so?'
    ]
    cli.judge.down = True
    assert "1 failed" in cli("review", "--reader", "local", exit=1).output
    cli.judge.down, cli.judge.script = False, lambda _: "unrelated"
    assert "1 cleared" in cli("review", "--reader", "local", "--dry-run").output and cli.json(
        "review"
    )
    assert [x["outcome"] for x in cli.json("review", "--reader", "local")] == ["cleared"]
    assert not cli.json("review") and "read again by scripted" in cli("why", id).output
