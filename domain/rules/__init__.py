"""The rule book: what decides whether a memory is believed. No rule reads a text or calls a model.

| File          | Decides                                                              |
|---------------|----------------------------------------------------------------------|
| `disposition` | What a judge's votes mean                                            |
| `settlement`  | What one finding does to a memory. This is the table                 |
| `effects`     | What state each finding met the memory in, for the table to go by    |
| `validity`    | Whether a memory is served at a given time. This is the fold         |
| `plans`       | Whether an announced change still stands                             |
| `decisions`   | What a person may decide, and what else each decision touches        |
| `withdrawal`  | What a retraction or a changed document does                         |

A memory is retired when `validity` folds one of these, and in no other way:

1. A finding that `settlement.TABLE` settles as `SUPERSEDE` or `REFUTE`. The clauses that stay true
   are served in the memory's place, and an announced change waits for its day.
2. A person's decision to retire it, to forget it or to keep its rival.
3. Time. Its time to live passes, or the end that it names.
4. The loss of what it rested on: its document's sentence, its last saying, or the evidence that it
   was cut from.
5. Erasure, or its item's absence from a host. It then reads `forgotten`.

A frozen memory is retired only in the second way and the fifth. In the others it goes to review.
"""
