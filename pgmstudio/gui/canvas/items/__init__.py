"""The things on the canvas. Each knows its size and how to paint itself."""
