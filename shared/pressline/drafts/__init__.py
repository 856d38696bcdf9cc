"""From the bytes of a Markdown file to a Draft. Everything here is pure: no I/O, no clock."""
