"""The steps that the commands are made of. `docs/architecture.md` shows their order."""
