"""Listing the pins, and searching within one kind."""


def test_pins_lists_only_what_is_pinned(cli):
    id = cli.remember("The door is red.")
    cli.remember("The roof is slate.")
    assert cli("pins").stdout == "Nothing is pinned.\n"
    cli("pin", id)
    assert "The door is red." in cli("pins").stdout
    assert [memory["text"] for memory in cli.json("pins")] == ["The door is red."]


def test_search_keeps_to_a_kind(cli):
    cli.remember("The door is red.")
    cli.remember("Always shut the door.", "--kind", "instruction")
    found = cli.json("search", "door", "--kind", "instruction")
    assert [memory["text"] for memory in found] == ["Always shut the door."]
