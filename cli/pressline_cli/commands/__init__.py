"""One module for each command, with a `command` in it. They import the core only when run, so that help is quick."""
