"""The scan: it compares the branch with the ledger, and records a job for each difference."""
