"""How each task runner finds a name.

A module's `answers` gives what the runner would find from one folder of the work tree. Where it has
`targets`, that lists what one file defines by itself, which is all that is read of the history.
"""
