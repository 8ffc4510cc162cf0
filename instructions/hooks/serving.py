"""Chooses the memories that an agent is given, of the repository's own and of the personal ones."""

from collections.abc import Sequence

from attrs import evolve, frozen

from stilltrue import Memory, Recall
from stilltrue.instructions.hooks import noise, orders, personal, precedence, reverts
from stilltrue.instructions.hooks.folder import Folder, Opener
from stilltrue.instructions.hooks.inspection import Inspection
from stilltrue.instructions.hooks.session import Session
from stilltrue.instructions.repository.git import Git
from stilltrue.instructions.rules.standing_alone import stands_alone

LIMIT = 3
"""How many memories are served for a prompt, beside the pins and what is standing."""
SEARCHED = 10
"""How many are recalled, since some will be remarks, or known to the agent."""
NEWEST = 30
"""How many recent memories are given at a session's start to an agent that is `deaf`."""
RECENT, LATEST = 200, 10
"""How many of the newest memories are searched for a choice of tool: at first, and after that."""
BEHIND = 5
"""From how many unread records an empty recall is said to be perhaps incomplete.

A few are usual, since each prompt is read after its hook.
"""
QUERY = 500
"""How many characters from each end of a long prompt are used as the query for recall.

The middle of a long prompt is usually pasted text.
"""


@frozen
class Serving:
    """Serves one session in one work tree."""

    folder: Folder
    git: Git
    session: Session
    open_store: Opener

    def catch_up(self) -> list[str]:
        """Take in the session's prompts that have been read. Return the news of their orders."""
        lines: list[str] = []
        if self.session.awaited:
            with self.open_store(self.folder.store) as store:
                for id in list(self.session.awaited):
                    heard = orders.outcome(self.folder, store, id, self.open_store)
                    self.session.read(id, heard)
                    lines += orders.news(heard)
        return lines

    def for_prompt(self, prompt: str, *, warm: bool) -> Recall:
        """The pins, and whatever is standing or plainly bears on a prompt that the agent lacks."""
        query = prompt if len(prompt) <= 2 * QUERY else f"{prompt[:QUERY]}\n{prompt[-QUERY:]}"
        with self.open_store(self.folder.store) as store:
            found = store.recall(query, SEARCHED, settle=0, by_words=not warm, strict=True)
            behind = store.pending(limit=BEHIND) == BEHIND
            depth = RECENT if self.session.is_due_for_all else LATEST
            recent = store.memories(newest_first=True, limit=depth)
        choices = list(filter(noise.is_a_choice, recent))

        def is_wanted(memory: Memory) -> bool:
            # A memory that the prompt repeats is no news to the agent, unless it is in doubt.
            repeated = memory.text in prompt and not noise.is_in_doubt(memory)
            return not repeated and (memory.pinned or self.session.is_news(memory))

        lines = {x.id: x for x in [*choices, *found.memories, *found.ended] if is_wanted(x)}
        ranked = [lines[id] for id in dict.fromkeys([*found.order, *lines]) if id in lines]
        kept = self._worth_serving(ranked)
        extra = [x for x in kept if not (x.pinned or noise.is_standing(x))][LIMIT:]
        kept = [memory for memory in kept if memory not in extra]
        return evolve(
            found,
            error=found.error if kept or behind else None,
            memories=tuple(x for x in kept if x.status.live),
            ended=tuple(x for x in kept if not x.status.live),
        )

    def newest(self) -> Recall:
        """What an agent is given at its start, if it may ignore what is served for each prompt."""
        with self.open_store(self.folder.store) as store:
            # A query with no words gets only what is always served: pins and standing instructions.
            always = store.recall("?", 1, settle=0, by_words=True).memories
            recent = store.memories(newest_first=True, limit=RECENT)
        lasting = list(filter(noise.is_lasting, recent))[:NEWEST]
        memories = {memory.id: memory for memory in [*always, *lasting]}
        return Recall(memories=tuple(self._worth_serving(list(memories.values()))))

    def personal_rules(self, found: Inspection | None) -> Recall:
        """The personal rules that the agent lacks, and that this repository doesn't overrule."""
        rules = list(filter(self.session.is_news, personal.rules(self.folder, self.open_store)))
        if rules:
            with self.open_store(self.folder.store) as store:
                own = precedence.own_rules(store, [found] if found else [])
            overruled = precedence.overruled(self.folder, rules, own)
            self.session.give([rule for rule in rules if rule.id in overruled])
            rules = [rule for rule in rules if rule.id not in overruled]
        return Recall(memories=tuple(rules))

    def _worth_serving(self, memories: Sequence[Memory]) -> list[Memory]:
        """The lasting ones that the tree hasn't outranked, less those that are personal rules."""
        lasting = list(filter(noise.is_lasting, memories))
        left_out = set[str]()
        if lasting:
            with self.folder.noting_errors():
                left_out |= reverts.taken_back(self.folder, self.git, lasting)
            with self.folder.noting_errors():
                left_out |= personal.moved(self.folder, self.open_store)
        ids = {memory.id for memory in lasting} - left_out
        # What else was said around a memory is mostly that day's task, which must not come back.
        return [
            evolve(
                memory,
                before=tuple(each for each in memory.before if each.id in ids),
                after=tuple(each for each in memory.after if each.id in ids),
                notes=tuple(x for x in memory.notes if stands_alone(x.text, x.evidence.context)),
            )
            for memory in lasting
            if memory.id in ids
        ]
