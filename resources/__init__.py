"""Examples, icons and translations; installed as `pgmstudio_resources`."""
