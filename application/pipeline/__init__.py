"""The steps of a check: `shortlist`, `ask_judge`, `apply`. `index` keeps the search current."""
