"""The use cases that read."""
