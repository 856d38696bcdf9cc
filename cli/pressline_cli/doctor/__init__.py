"""The checks of `pressline doctor`, one file for each part of the chain."""
