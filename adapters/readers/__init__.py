"""The judges: models that vote on whether a memory still holds."""
