"""Telling a turn of a chat that is new from one that was heard before. Nothing here is stored."""
