"""The public functions, which take names where the layers below take ids."""
