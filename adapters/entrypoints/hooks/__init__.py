"""The path that `stilltrue init` writes into the settings of coding agents."""
