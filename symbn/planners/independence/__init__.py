"""Independence: claims, implications between them, and the structure of a graph."""
