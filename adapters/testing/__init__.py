"""Stand-ins for the models, and Hypothesis strategies."""
