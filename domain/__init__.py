"""Values, events and policies. Pure: no I/O, clock, randomness or model."""
