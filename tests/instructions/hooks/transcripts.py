"""Rows of a transcript, with the fields that Claude Code 2.1.358 and Codex 0.177.4 gave them."""

TYPED = {"origin": {"kind": "human"}, "promptSource": "typed", "turnOrigin": "human"}
DEQUEUED = {"origin": {"kind": "human"}, "promptSource": "queued", "turnOrigin": "human"}
IN_AN_EDITOR = {"origin": {"kind": "human"}, "promptSource": "sdk", "entrypoint": "sdk-cli"}
SCRIPTED = {"promptSource": "sdk", "turnOrigin": "sdk", "entrypoint": "sdk-cli"}
SCHEDULED = {"isMeta": True, "promptSource": "system", "turnOrigin": "scheduled"}
NOTICE = {"origin": {"kind": "task-notification"}, "promptSource": "system"}
ANSWER = {"type": "assistant", "message": {"content": [{"type": "text", "text": "Done."}]}}


def user(content, marks=TYPED):
    if isinstance(content, list):
        content = [{"type": "text", "text": text} for text in content]
    message = {"role": "user", "content": content}
    return {"isSidechain": False, "promptId": "p1", "type": "user", "message": message, **marks}


def said(text):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}


def queue(operation, content=None):
    row = {"type": "queue-operation", "operation": operation}
    return row | {"content": content} if content else row


def absorbed(prompt):
    """A queued prompt that was given to the turn that was running."""
    said = {"prompt": prompt, "commandMode": "prompt", "origin": {"kind": "human"}}
    return {"type": "attachment", "attachment": {"type": "queued_command", **said}}


TOKENS = {"type": "event_msg", "payload": {"type": "token_count", "info": {}}}


def session(source="cli"):
    return {"type": "session_meta", "payload": {"id": "one", "source": source}}


def started(trigger, turn="t1"):
    attribution = {"turn_id": turn, "turn_trigger": trigger, "parent_turn_id": None}
    event = {"type": "task_started", "turn_attribution": attribution, "turn_id": turn}
    return {"type": "event_msg", "payload": event}
