import pytest

from stilltrue.adapters.readers.english.list_items import list_item


@pytest.mark.parametrize(
    ("above", "heading"),
    [
        ("## Deploys\n- ", "Deploys"),
        ("Deploys\r\n\r\n* ", "Deploys"),
        ("**Deploys:**\n1. ", "Deploys"),
        ("Deploys\n-------\n- are slow,\n  as ever\n- ", "Deploys"),
        ("# Notes\n- Backups\n- Deploys\n  - are slow\n  - ", "Deploys"),
        ("# Notes\n- Deploys\n  - are slow\n- ", "Notes"),
        ("# Deploys\nWe talked it over.\n- ", "Deploys"),
        ("Hi all\nWe talked it over.\n- ", None),
        ("# Deploys\n", None),
        ("- ", None),
    ],
)
def test_an_item_stands_under_its_parent_or_the_title_of_its_list(above, heading):
    text = f"{above}moved to 18:00"
    item = list_item(text, (text.rfind("\n") + 1, len(text)))
    found = item and (text[slice(*item.heading)], text[slice(*item.span)])
    assert found == (heading and (heading, "moved to 18:00"))
