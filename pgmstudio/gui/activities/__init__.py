"""One folder for each activity: its panel, and its marks on the canvas."""
