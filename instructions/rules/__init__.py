"""Pure readings of text: passages, words, and how settled a sentence is."""
