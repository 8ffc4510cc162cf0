"""Lists of markers: phrases that show a claim to be hearsay, hedged, disputed or refuted.

Phrases are matched against plain words (see `words`), so "isn't" is written "is not". An entry
belongs here if people's own text uses it, or it is common English for its kind, and never for the
sake of one case. A test fails until an example exercises it.
"""
