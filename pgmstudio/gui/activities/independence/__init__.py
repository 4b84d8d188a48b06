"""Independence: separation and active trails."""
