"""Reading the files, times and durations that people type."""
