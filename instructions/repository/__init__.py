"""A git repository: its commits, and what its tree has and had."""
