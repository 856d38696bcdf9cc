"""What `init`, `deploy` and `doctor` are made of."""
