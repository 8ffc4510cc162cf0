"""The commands `stilltrue check` and `stilltrue init`."""
