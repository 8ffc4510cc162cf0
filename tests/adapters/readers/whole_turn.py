"""A second reader for `tests.world`'s sentences. It has no judge, no sorter and no votes.

It works as a chat model would: one look at the whole text and all of its candidates.
"""

import re

from stilltrue.readers import Finding, Opinion, Reading, Statement

_CLAIM = re.compile(r"The (\w+) is (\w+)\.(?! Just kidding)")


class WholeTurnReader:
    name = "whole turn"

    def __init__(self):
        self.requests = []

    def read(self, request):
        self.requests.append(request)
        claims, candidates = list(_CLAIM.finditer(request.text)), request.candidates.closest(150)
        statements = [Statement(claim.span()) for claim in claims if request.wants_statements]
        if left := len(candidates) - request.budget.spend(len(candidates)):
            return Reading(statements=statements, left=left)
        findings = [
            Finding(candidate=memory, opinion=opinion, second_opinion=opinion, span=claim.span())
            for memory in candidates
            for claim in claims
            if f"The {claim[1]} is " in memory.text and not memory.own
            for opinion in [Opinion("confirmed" if claim[2] in memory.text else "superseded")]
        ]
        return Reading(statements=statements, findings=findings)
