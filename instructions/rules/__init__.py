"""The pure rules of the checker and the hooks. None of them touches git, a file or a store."""
