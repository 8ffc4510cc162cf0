"""The commands that read the whole log again."""

from typing import Annotated, Any

from attrs import evolve

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli import showing
from stilltrue.adapters.entrypoints.cli.backlog import Everywhere, handles
from stilltrue.adapters.entrypoints.cli.inputs import flag, text_option
from stilltrue.application.wording import one_line
from stilltrue.domain.errors import Error, InvalidInput
from stilltrue.domain.values import Stance, Status


def _threshold(help: str) -> Any:
    return text_option("0..1", help)


def what_if(
    bears_min: Annotated[float | None, _threshold("Below this, evidence is unrelated.")] = None,
    directive_min: Annotated[float | None, _threshold("From this, it is an order.")] = None,
    hypothetical_min: Annotated[
        float | None, _threshold("From this, it is a question or a plan.")
    ] = None,
    confirm_min: Annotated[
        float | None, _threshold("A still-true vote from this, plus the margin, confirms.")
    ] = None,
    contradict_max: Annotated[
        float | None, _threshold("A still-true vote up to this, less the margin, is a change.")
    ] = None,
    margin: Annotated[float | None, _threshold("Widens the uncertain band on each side.")] = None,
    partial_min: Annotated[float | None, _threshold("From this, a change is partial.")] = None,
    replace_min: Annotated[float | None, _threshold("From this, it gives a new value.")] = None,
    assert_min: Annotated[
        float | None, _threshold("From this, a confirmation asserts the memory.")
    ] = None,
    doubt_min: Annotated[
        float | None, _threshold("From this, evidence is unsure or second-hand.")
    ] = None,
    possible_below: Annotated[
        float | None, _threshold("Under this still-true vote, harmless evidence is a note.")
    ] = None,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    judge: c.JudgeName = None,
    reader: c.ReaderName = None,
    as_json: c.Json = False,
) -> None:
    """List what other thresholds would have made of the stored votes.

    Those not given are the judge's own. No model is called and nothing is written.

    Example: stilltrue what-if --contradict-max 0.1
    """
    thresholds = {
        "bears_min": bears_min,
        "directive_min": directive_min,
        "hypothetical_min": hypothetical_min,
        "confirm_min": confirm_min,
        "contradict_max": contradict_max,
        "margin": margin,
        "partial_min": partial_min,
        "replace_min": replace_min,
        "assert_min": assert_min,
        "doubt_min": doubt_min,
        "possible_below": possible_below,
    }
    given = {name: value for name, value in thresholds.items() if value is not None}
    with c.open_store(db, namespace, c.choice(judge, reader)) as store:
        if not given:
            own = (
                f"--{name.replace('_', '-')} {getattr(store.policy, name):g}" for name in thresholds
            )
            raise InvalidInput(f"Give a threshold to try. The judge's own are: {' '.join(own)}")
        differences = store.what_if(evolve(store.policy, **given))
    if as_json:
        c.say_json(differences)
        return
    rows = [
        [
            c.short(difference.memory_id),
            _standing(difference.status, difference.stance, difference.notes) or "not stored",
            _standing(difference.would_be, difference.would_read, difference.would_have_notes)
            or "unknown",
            showing.stored(difference.text),
        ]
        for difference in differences
    ]
    if rows:
        c.say(*showing.table([showing.headings("ID", "NOW", "WOULD BE", "MEMORY"), *rows]))
    c.say(f"{c.count(len(rows), 'memory')} would differ. Nothing was written.")
    if any(difference.would_have_notes is None for difference in differences):
        c.say("Unknown means that it would take a vote that was never asked.")


def _standing(status: Status | None, stance: Stance | None, notes: int | None) -> str:
    """A status, any unsettled stance and any notes, in words. It is empty if there is no status."""
    words = dict.fromkeys(str(x) for x in (status, stance) if x and x is not Stance.SETTLED)
    if status and notes != 0:
        words["notes unknown" if notes is None else c.count(notes, "note")] = None
    return ", ".join(words).replace("_", " ")


def rebuild(
    reindex: Annotated[
        bool, flag("--reindex", "Drop the vectors too; they are made again when next needed.")
    ] = False,
    everywhere: Everywhere = False,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """Make every projection again from the log. Others may go on using the store.

    Example: stilltrue rebuild --all-namespaces
    """
    with c.open_store(db, namespace, waits=everywhere) as store:
        records = sum(handle.rebuild(reindex=reindex) for handle in handles(store, everywhere))
    if as_json:
        c.say_json({"records": records})
    else:
        c.say(f"Rebuilt {c.count(records, 'record')} in {_scope(namespace, everywhere)}.")


def verify(
    everywhere: Everywhere = False,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """Compare the projections with the log. Exit 1 if they differ.

    Example: stilltrue verify --all-namespaces
    """
    with c.open_store(db, namespace, waits=everywhere) as store:
        problems = [problem for handle in handles(store, everywhere) for problem in handle.verify()]
    scope = _scope(namespace, everywhere)
    if as_json:
        c.say_json(problems)
    elif problems:
        c.say(*map(one_line, problems))
    else:
        c.say(one_line(f"The projections match the log in {scope}."))
    if problems:
        found = c.count(len(problems), "difference")
        raise Error(f"{found} from the log in {scope}. `stilltrue rebuild` mends projections.")


def _scope(namespace: str, everywhere: bool) -> str:
    return "every namespace" if everywhere else f"the namespace {namespace!r}"
