"""The four registers of markers: attribution, hedge, disagreement and refutation.

Phrases are matched against plain words (see `words`), so "isn't" is written "is not".
"""
