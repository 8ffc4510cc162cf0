"""Scoring a judge, or the check for overstated certainty, on labelled cases."""
