"""Variables, factors, the model, evidence, edits, errors and the document."""
