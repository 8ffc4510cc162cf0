"""Scoring a judge, or the certainty detector, on labelled cases."""
