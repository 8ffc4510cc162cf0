"""How each task runner finds a name.

Each module's `answers` yields `DEFINED` if its runner would find the name from one folder, and a
doubt for whatever may define it but can't be read. Where a module has `targets`, that lists what
one file defines by itself, which is all that is read of the history.
"""
