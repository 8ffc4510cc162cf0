"""One person or thing under two names: where a text gives an alias, and where it uses one.

This is not behind the `Language` port, because a memory's keys are made from it, and a migration or
an import makes those with nothing but the database.
"""
