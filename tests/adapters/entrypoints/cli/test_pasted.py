from pathlib import Path

RED, BLUE = "The door is red.", "The door is blue."
CHAT = f"Dana  10:32 AM\n{BLUE}\n\nBo  10:33 AM\nThe roof is flat.\n"


def test_a_dry_run_shows_the_turns_and_the_user_and_makes_no_store(cli):
    assert "--user NAME" in cli("listen", "-", "--dry-run", input=CHAT).stdout
    shown = cli("listen", "-", "--dry-run", "--user", "dana", input=CHAT).stdout
    assert f'* Dana: "{BLUE}"\n  Bo: "The roof is flat."' in shown
    assert list(Path().iterdir()) == []


def test_a_chat_with_no_known_user_or_layout_is_refused(cli):
    assert '"Dana", "Bo"' in cli("listen", "-", input=CHAT, exit=2).stderr
    assert "isn't recognised" in cli("listen", "-", input=BLUE, exit=2).stderr
    assert list(Path().iterdir()) == []


def test_the_printed_command_takes_an_import_back_and_it_can_be_heard_again(cli):
    cli.remember(RED)
    told = cli("listen", "-", "--user", "Dana", input=CHAT).stderr
    assert cli.texts() == [BLUE]
    cli(*told.split("stilltrue ")[-1].split())
    assert cli.texts() == [RED]
    cli("listen", "-", "--user", "Dana", "--again", input=CHAT)
    assert cli.texts() == [BLUE]
