"""Structure without numbers: separation, triangulation, factor graphs and layout."""
