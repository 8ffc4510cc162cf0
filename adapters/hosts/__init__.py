"""The places where agents already keep memories."""
