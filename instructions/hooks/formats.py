"""The text in a prompt whose format shows that the user didn't type it."""

import re

from stilltrue.instructions.hooks.agents import CLAUDE, CODEX, CURSOR, Agent


def _block(*tags: str) -> str:
    """A pattern for a block in one of these tags. It runs to the last closing tag, as tags nest."""
    return rf"^[ \t]*<({'|'.join(tags)})(?:\s[^<>]*)?>.*</\1>"


def _opening(*starts: str) -> str:
    """A pattern that matches the whole of a prompt that begins with one of `starts`."""
    return rf"\A\s*(?:{'|'.join(starts)}).*"


_NOT_TYPED = {
    CLAUDE: (
        _opening(
            r"\[[A-Z -]+ - NOT USER INPUT\]",
            r"\[SCHEDULED TASK - [A-Z ]+\]",
            r"(?:Another Claude|A peer) session sent a message(?: while you were working)?:\n",
        ),
        _block("ide_selection", "ide_opened_file", "ide_diagnostics"),
        _block("task-notification", "scheduled-task", "channel"),
        _block("agent-message", "cross-session-message", "teammate-message"),
        # Not greedy like `_block`, since the typed words may stand between two reminders.
        r"^<system-reminder>.*?</system-reminder>",
    ),
    CODEX: (
        # The editor's or the app's context, which ends at the last heading of the request.
        r"\A.*^## My request for Codex:|\A\s*(?:# |<).*^## My request:",
        _opening(
            r"# Context from my IDE setup:",
            r"Generate a file named AGENTS\.md that serves as a contributor guide[^.\n]*\.\n",
            r"Implement the plan\.\s*\Z",
            r"Read the approved plan at [^\n]+ and implement it\.\s*\Z",
            r"PLEASE IMPLEMENT THIS PLAN:",
            r"A previous agent produced the plan below",
            r"# Overview\s+Generate \d+ to \d+ hyperpersonalized suggestions",
            r"You are an expert at upholding safety and compliance standards for Codex",
            r"This is an app-generated request",
            r"Automation: [^\n]*\nAutomation ID: ",
        ),
        _block("stdin", "in-app-browser-context"),
        _block("heartbeat", "codex_delegation", "subagent_notification", "hook_prompt"),
    ),
    CURSOR: (
        _opening(
            r"<system_notification>",
            r"Briefly inform the user about the task result",
            r"Perform any necessary follow-up actions",
            r"(?:[^\n]*\n+)?Implement the plan as specified, it is attached",
        ),
    ),
}
_PASTE = r"(?s)(<pasted_content( id=\"\w+\")>).*?(</pasted_content\2>)"


def own_words(agent: Agent, prompt: str) -> str:
    """What is left of a prompt without the text that a program put there.

    A paste keeps its empty tags, so that "Fix this:" is not taken to refer to the words after it.
    """
    prompt = re.sub(_PASTE, r"\1\3", prompt)
    for pattern in _NOT_TYPED[agent]:
        prompt = re.sub(pattern, "", prompt, flags=re.DOTALL | re.MULTILINE)
    return prompt.strip()
