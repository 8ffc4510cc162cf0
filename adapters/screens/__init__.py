"""The embedding models that rank memories."""
