"""The HTTP API and the review page: a transport over `Store`, with no rule of its own."""
