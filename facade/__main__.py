"""`python -m stilltrue` is the `stilltrue` command."""

from stilltrue.adapters.entrypoints.cli.main import main

main()
