"""The `why` command: a record's history in plain words."""

from typing import Annotated

from attrs import evolve

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli import inputs, showing
from stilltrue.adapters.entrypoints.json_shape import to_json
from stilltrue.application.queries.view import UNTRUSTED
from stilltrue.application.queries.why import Explanation, Step
from stilltrue.application.results import Memory
from stilltrue.application.store import Store
from stilltrue.domain import events
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.rules.disposition import Disposition, Policy, Votes, dispose
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.values import Stance

_BOOKKEEPING = ("Queued", "CaughtUp")


def why(
    id: inputs.Id,
    version: Annotated[
        int | None, inputs.text_option("N", "Replay the memory to its Nth event.")
    ] = None,
    reveal: Annotated[bool, inputs.flag("--reveal", "Show text from untrusted sources.")] = False,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """Explain a memory: the evidence, the votes, and the rule that decided.

    Given an observation's id, say what it did.

    Example: stilltrue why 3f9a61c2
    """
    with c.open_store(db, namespace) as store:
        first = store.history(id)[0]
        if isinstance(first, events.Refused):
            raise InvalidInput("That statement was rejected: see `stilltrue review --rejected`.")
        if isinstance(first, events.Observed):
            if version is not None:
                raise InvalidInput("--version replays a memory, and this is an observation.")
            _observation(store, id, reveal, as_json)
            return
        told = store.why(id, reveal=reveal)
        if version is not None:
            then = store.get(id, version=version)
            told = Explanation(memory=then, steps=told.steps[:version], successors=())
    if as_json:
        c.say_json(told)
    else:
        c.say(*timeline(told))


def timeline(told: Explanation) -> list[str]:
    """The lines that `why` prints: the memory, its numbered events, and what has replaced it."""
    lines = showing.memory_lines([told.memory])
    lines += [*(showing.UNDER_ID + fact for fact in _facts(told.memory)), ""]
    width = len(str(len(told.steps)))
    for step in told.steps:
        summary = c.paint(step.summary, dim=step.event in _BOOKKEEPING)
        lines.append(f"{step.version:>{width}}  {step.at or step.recorded_at:%Y-%m-%d}  {summary}")
        lines += showing.table(_details(step), indent=" " * (width + 16))
    if told.successors:
        lines += ["", "Replaced by:", *showing.memory_lines(told.successors, indent="  ")]
    return lines


def _facts(memory: Memory) -> list[str]:
    times = {
        "said": memory.at,
        "confirmed": memory.confirmed_at,
        "retired": memory.retired_at,
        "expires": memory.expires_at if memory.status.live else None,
    }
    dated = (f"{label} {time:%Y-%m-%d %H:%M} UTC" for label, time in times.items() if time)
    facts = [c.paint(", ".join([f"{memory.kind} from {memory.source}", *dated]), dim=True)]
    own = {"slot": memory.slot, "organisation": memory.organisation}
    own["authority"] = f"{memory.authority:g}" if memory.authority else None
    fields = [f"{name} {x}" for name, x in own.items() if x]
    if fields := fields + [f"{name}={x}" for name, x in memory.metadata.items()]:
        facts.append(c.paint(", ".join(fields), dim=True))
    if memory.excerpt and memory.excerpt != memory.text:
        facts.append(f"excerpt: {showing.quoted(memory.excerpt)}")
    facts += (f"said just before it: {showing.quoted(each.text)}" for each in memory.before)
    facts += (f"said just after it: {showing.quoted(each.text)}" for each in memory.after)
    return [*facts, *map(showing.note_line, memory.notes)]


def _details(step: Step) -> list[list[str]]:
    rows = []
    if seen := step.evidence:
        rows.append(["evidence", showing.evidence_line(seen)])
        deciding = (seen.text or "")[slice(*seen.span)]
        if deciding.strip() != (seen.text or "").strip():
            rows.append(["deciding sentence", showing.quoted(deciding)])
    if step.stance not in (None, Stance.SETTLED):
        rows.append(["stance", str(step.stance)])
    if step.votes and step.policy:
        rows.append(["votes", _against(step.votes, step.policy)])
    if step.dissent:
        rows.append(["dissent", step.dissent.replace("_", " ")])
    if step.second_opinion and step.policy:
        votes = _against(step.second_opinion, step.policy)
        rows.append(["second opinion", f"{step.second_disposition}: {votes}"])
    if step.judge:
        models = (x.model for x in (step.votes, step.second_opinion) if x and x.model)
        voters = ", then ".join(models)
        rows.append(["judge", c.paint(f"{step.judge} ({voters})" if voters else step.judge)])
    if step.other:
        rows.append(["memory", f"{c.short(step.other.id)} {showing.quoted(step.other.text)}"])
    if step.why:
        rows.append(["reason", showing.quoted(step.why)])
    return [[c.paint(label, dim=True), value] for label, value in rows]


def _against(votes: Votes, policy: Policy) -> str:
    """The votes that chose a disposition, each with its threshold: "bears 0.93 >= 0.5"."""

    def held(name: str, vote: float | None, least: float) -> list[str]:
        return (
            []
            if vote is None
            else [f"{name} {vote:.2f} {'>=' if vote >= least else '<'} {least:g}"]
        )

    said = held("bears", votes.bears, policy.bears_min)
    still = f"still true {votes.still_true:.2f}"
    match disposition := dispose(votes, policy):
        case Disposition.UNRELATED:
            pass
        case Disposition.DIRECTIVE:
            said += held("directive", votes.directive, policy.directive_min)
        case Disposition.HYPOTHETICAL:
            said += held("hypothetical", votes.hypothetical, policy.hypothetical_min)
        case Disposition.CONFIRMED:
            said += held("still true", votes.still_true, policy.confirms_from)
        case Disposition.POSSIBLE:
            said += held("still true", votes.still_true, policy.possible_below)
        case Disposition.UNCERTAIN if not votes.readable:
            said.append("but the judge can't read the text")
        case Disposition.UNCERTAIN:
            said.append(
                f"{still} is between {policy.contradicts_to:g} and {policy.confirms_from:g}"
            )
        case _:
            said.append(f"{still} <= {policy.contradicts_to:g}")
            if disposition is Disposition.PARTIAL:
                said += held("partial", votes.partial, policy.partial_min)
            else:
                said += held("replaces", votes.replaces, policy.replace_min)
    return ", ".join(said)


def _observation(store: Store, id: str, reveal: bool, as_json: bool) -> None:
    seen, report = store.observation(id), store.report(id)
    text = seen.text if seen.trusted or reveal else None
    seen = evolve(seen, source=UNTRUSTED, speaker=None) if text is None else seen
    if as_json:
        c.say_json({"observation": {**to_json(seen), "text": text}, "report": report})
        return
    source = showing.who(seen.source, seen.speaker, seen.trusted)
    c.say(
        f"Observation {c.short(seen.id)} from {source}, {seen.at:%Y-%m-%d}: {showing.quoted(text)}"
    )
    if seen.retracted:
        c.say("It was retracted, and whatever it did was undone.")
        return
    unrelated = [v for v in report.verdicts if v.rule is Rule.UNRELATED]
    c.say(
        *showing.verdict_lines(report),
        *(f"  unrelated   {c.short(v.memory_id)}  {showing.stored(v.text)}" for v in unrelated),
        showing.tally([report]),
    )
