"""Node kinds, and the executor that runs one inside the engine."""
