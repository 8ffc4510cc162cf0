"""Whether a recalled block lets a model answer, beside a plain memory's block of the same size.

Run as `python -m benchmarks.answers STEP CLONES WORK [SET...]`, with the same options at each step.
WORK is a folder outside the repository. The steps are `fill`, `blocks` and `served`, and then, for
a large model's grades, `items` and `score`. Without `--dev` they take the test conversations, whose
questions are never shown, except to the graders.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import process_time

from benchmarks.answers import grading, measures, plain, sets, stores
from benchmarks.answers.served import Transcript, lines
from benchmarks.answers.work import BUDGET, MEMORIES, OURS, PLAIN, Block, Work
from benchmarks.outside.talk import Conversation, Turn, time_asked
from stilltrue.adapters.screens.embedding import EmbeddingScreen

Options = argparse.Namespace


def fill(options: Options, work: Work) -> None:
    """Listen to each conversation that has no store yet."""
    for _, conversations in _sets(options):
        for each in (each for each in conversations if not work.store(each.name).exists()):
            began, count = process_time(), len(_users(each))
            stores.fill(work.store(each.name), each, work.judge, defer=options.defer)
            spent = (process_time() - began) / count
            print(f"{each.name}: {count} turns of users, {spent:.2f} CPU s each", flush=True)


def blocks(options: Options, work: Work) -> None:
    """Write stilltrue's blocks anew, and those of the plain memory that are missing."""
    for name, conversations in _sets(options):
        drawn = _sample(options, name, conversations)
        for each, unrelated in _with_unrelated(options, conversations):
            chosen = [x for x in each.questions if not options.sample or (each.name, x) in drawn]
            asked = {question.text: question.asked for question in chosen}
            if not options.sample:
                asked |= dict.fromkeys(unrelated, time_asked(each.turns))
            began = process_time()
            ours = dict(stores.ask(work.store(each.name), asked.items(), work.judge, options.limit))
            spent = (process_time() - began) / max(1, len(ours))
            print(f"{each.name}: {len(ours)} recalls, {spent:.2f} CPU s each", flush=True)
            work.save_blocks(OURS, each.name, ours)
            kept = work.blocks(PLAIN, each.name)
            if missing := [text for text in asked if text not in kept]:
                # Of the forms that `baselines` compares, this is the strongest on development data.
                ranked = plain.PlainMemory(_users(each), EmbeddingScreen()).rank(missing)
                work.save_blocks(PLAIN, each.name, kept | _plain_blocks(missing, ranked, cut=False))


def served(options: Options, work: Work) -> None:
    """Print the figures that need no grader."""
    for name, conversations in _sets(options):
        columns = defaultdict(list)
        for each, unrelated in _with_unrelated(options, conversations):
            asked = work.blocks(OURS, each.name)
            if not asked:
                print(f"{each.name} has no blocks, and is left out.")
            for memory in MEMORIES:
                found = {x: y for x, y in work.blocks(memory, each.name).items() if x in asked}
                columns[memory] += measures.outcomes(each, unrelated, found)
        print(*measures.table(name, columns), "", sep="\n")


def misses(options: Options, work: Work) -> None:
    """Show the development questions for which stilltrue serves no answering turn."""
    if options.split != "dev":
        raise SystemExit("Only the development questions are shown. Add --dev.")
    for each in (each for _, conversations in _sets(options) for each in conversations):
        transcript, found = Transcript(each.turns), work.blocks(OURS, each.name)
        for question in (x for x in each.questions if x.answering and x.text in found):
            if not any(transcript.served(question, block := found[question.text].text)):
                turns = [f"> {turn.text}" for turn in each.turns if turn.id in question.answering]
                heading = f"{each.name}, {question.kind}: {question.text}"
                print(heading, f"= {question.answer}", *turns, block, "", sep="\n")


def items(options: Options, work: Work) -> None:
    """Write the sample's blocks into files for blind grading."""
    pairs = []
    for name, conversations in _sets(options):
        for conversation, question in _sample(options, name, conversations):
            found = {x: work.blocks(x, conversation).get(question.text) for x in MEMORIES}
            if None in found.values():
                raise SystemExit(f"{conversation} lacks blocks. Run `blocks` first.")
            pairs.append(grading.Pair(name, question, {x: y.text for x, y in found.items()}))
    print(*grading.write(pairs, work.grading(options.split), work.key(options.split)), sep="\n")


def score(options: Options, work: Work) -> None:
    """Print the table of the grades that came back."""
    graded = grading.read(work.grading(options.split), work.key(options.split))
    print(*grading.table(graded), sep="\n")


def baselines(options: Options, work: Work) -> None:
    """Compare the forms that the plain memory could take."""
    for name, conversations in _sets(options):
        columns = defaultdict(list)
        for each in conversations:
            texts = [question.text for question in each.questions]
            sides = {"users' turns": _users(each)}
            if len(each.turns) > len(_users(each)):
                sides["both sides"] = each.turns
            for side, turns in sides.items():
                ranked = plain.PlainMemory(turns, EmbeddingScreen()).rank(texts)
                for fitting in ("cut", "skipped"):
                    found = _plain_blocks(texts, ranked, cut=fitting == "cut")
                    columns[f"{side}, {fitting}"] += measures.outcomes(each, [], found)
        print(*measures.table(name, columns), "", sep="\n", flush=True)


def _sets(options: Options) -> Iterator[tuple[str, list[Conversation]]]:
    for name in options.sets or sets.SETS:
        if found := sets.conversations(options.clones, name, options.split, options.conversations):
            yield name, found


def _sample(options: Options, name: str, conversations: Sequence[Conversation]) -> list:
    return grading.draw(conversations, grading.SAMPLE[options.split].get(name, 0))


def _with_unrelated(
    options: Options, conversations: Sequence[Conversation]
) -> Iterator[tuple[Conversation, list[str]]]:
    """The unrelated questions are dealt out, so that each is asked once in a set."""
    unrelated = sets.unrelated_questions(options.clones, options.split)
    for place, conversation in enumerate(conversations):
        yield conversation, unrelated[place :: len(conversations)]


def _users(conversation: Conversation) -> list[Turn]:
    return [turn for turn in conversation.turns if turn.role == "user"]


def _plain_blocks(texts: list[str], ranked: list[list[Turn]], *, cut: bool) -> dict[str, Block]:
    filled = (plain.block(turns, BUDGET, cut=cut) for turns in ranked)
    return {text: Block(x, len(lines(x))) for text, x in zip(texts, filled, strict=True)}


STEPS = {step.__name__: step for step in (fill, blocks, served, misses, items, score, baselines)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = " ".join(f"{name}: {step.__doc__}" for name, step in STEPS.items())
    parser.add_argument("step", choices=STEPS, metavar="STEP", help=steps)
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(sets.SETS))
    parser.add_argument("--dev", dest="split", action="store_const", const="dev", default="test")
    parser.add_argument("--conversations", type=int, metavar="N", help="the first N of each set")
    parser.add_argument(
        "--judge", choices=("idle", "local"), default="local", help="idle finds all unrelated"
    )
    parser.add_argument("--defer", action="store_true", help="fill: leave the judging to recall")
    parser.add_argument("--limit", type=int, default=30, help="blocks: recall's limit")
    parser.add_argument("--sample", action="store_true", help="blocks: only the graded questions")
    options = parser.parse_intermixed_args()
    if unknown := set(options.sets) - set(sets.SETS):
        parser.error(f"Unknown set {unknown.pop()!r}; use {', '.join(sets.SETS)}.")
    STEPS[options.step](options, Work(options.work, options.judge))


if __name__ == "__main__":
    main()
