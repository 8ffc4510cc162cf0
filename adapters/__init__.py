"""Everything that touches the world, and the wiring that joins it to the use cases."""
