"""The rule book: what decides whether a memory is believed. No rule reads a text or calls a model.

| File          | Decides                                                              |
|---------------|----------------------------------------------------------------------|
| `disposition` | What a judge's votes mean                                            |
| `settlement`  | What one finding does to a memory. This is the table                 |
| `effects`     | What state each finding met the memory in, for the table to go by    |
| `validity`    | Whether a memory is served at a given time. This is the fold         |
| `plans`       | Whether an announced change still stands                             |
| `decisions`   | What a person may decide, and what else each decision touches        |
| `doubts`      | Which doubts an answer in a chat, or a second reader, may end        |
| `withdrawal`  | What a retraction or a changed document does                         |

*Retired* is not a status. It covers the four that aren't live: `superseded`, `refuted`, `expired`
and `forgotten`. `validity` works out the status by *folding* a memory's events: applying them one
by one, in the order that things were said. A memory is retired by these, and in no other way:

1. A finding that `settlement.TABLE` settles as `SUPERSEDE` or `REFUTE`. The clauses that stay true
   are served in the memory's place, and an announced change waits for its day.
2. A person's decision to retire it, to forget it or to keep its rival.
3. Time. Its time to live passes, or the end that it names.
4. The loss of what it rested on. It expires when its sentence leaves its document. It is withdrawn
   when its last saying is retracted, or the evidence that it was cut from no longer counts.
5. Erasure, or its absence from the host (such as Mem0) that it came from.

A memory that is withdrawn, erased or absent skips the fold, and reads `forgotten` at every time.

A frozen memory is retired only in the second way and the fifth. In the others it goes to review.

The rules use these words:

- A *saying* is one time that a memory was said. An exact repeat is another saying of it.
- A memory is *cut from* evidence if the store made it out of that evidence's words, to replace or
  dispute another. The observation "I moved to Oslo" gives such a successor to "I live in Rome".
- A memory is *backed* when a person keeps or restores it.
- A *topic* is the id of the first memory in a chain of successors. A memory that replaced both an
  address and a job has two, and is judged once for each.
"""
