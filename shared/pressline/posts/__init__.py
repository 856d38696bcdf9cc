"""What the ledger knows about each draft: ids, hashes and addresses, never its text."""
