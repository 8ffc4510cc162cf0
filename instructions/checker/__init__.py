"""One check of some instruction files: reading them, recording what is found, and fixing them."""
