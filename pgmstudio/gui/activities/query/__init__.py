"""Query: marginals, the most probable assignment and joints."""
