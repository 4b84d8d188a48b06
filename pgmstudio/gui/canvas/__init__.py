"""The canvas: a figure built from the document, the marks on it, and the tools that edit it."""
