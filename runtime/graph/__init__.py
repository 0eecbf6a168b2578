"""Graph workflows: executors, edges and supersteps."""
