"""Inside a coding agent: the hooks that `stilltrue init` sets up, and what answers them."""
