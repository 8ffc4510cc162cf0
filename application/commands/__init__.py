"""The use cases that write."""
