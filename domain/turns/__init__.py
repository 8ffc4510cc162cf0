"""Telling a turn of a chat that is new from one that was heard before. Nothing here is stored.

Apps often send a whole history with each call of `listen`. To hear an old turn again could bring
back a retired memory, and to skip a new one would lose it.

| File        | Answers                                                              |
|-------------|----------------------------------------------------------------------|
| `fit`       | Could this one turn that is sent be that one that was heard?         |
| `alignment` | At which place of which conversation was each turn of a call heard?  |
| `hearing`   | So which turns are stored, and as of when?                           |

A call is *keyed* if the caller named its conversation. A turn has *expired* if its text was erased
only for its age, and it is *erased on request* if someone asked for that. Both keep their length.
"""
