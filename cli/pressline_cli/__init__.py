"""The command line host."""
