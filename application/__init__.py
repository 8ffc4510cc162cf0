"""Use cases, projections, and the ports that they need."""
