"""Step through: the player and the explanation of each step."""
