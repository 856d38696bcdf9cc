"""The Live page and its API. It speeds things up, and nothing depends on it."""
