"""Reading files as people save them, and the times and durations that they type."""
