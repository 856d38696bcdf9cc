"""Sees any idempotent work through to its end: it is done within its time budget, or a handler is told."""

from pressline.supervisor.attempt import Attempt, Handler, each
from pressline.supervisor.database import Database, LedgerError
from pressline.supervisor.executor import Report, Supervisor
from pressline.supervisor.job import Job, Record
from pressline.supervisor.kind import Kind
from pressline.supervisor.outcomes import Done, Down, Failed, Held, Later, Outcome, Refused, Setback, Throttled
from pressline.supervisor.policy import Policy

__all__ = [
    "Attempt",
    "Database",
    "Done",
    "Down",
    "Failed",
    "Handler",
    "Held",
    "Job",
    "Kind",
    "Later",
    "LedgerError",
    "Outcome",
    "Policy",
    "Record",
    "Refused",
    "Report",
    "Setback",
    "Supervisor",
    "Throttled",
    "each",
]
