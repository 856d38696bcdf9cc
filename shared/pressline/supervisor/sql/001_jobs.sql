-- Times are seconds since 1970, by the database's clock.

-- name: job
CREATE TABLE IF NOT EXISTS job (
    kind         TEXT NOT NULL,
    key          TEXT NOT NULL,
    wanted       TEXT NOT NULL,              -- the revision asked for; the state says whether it is done
    state        TEXT NOT NULL,
    priority     INTEGER NOT NULL DEFAULT 0, -- above 0 goes first; below 0 goes last
    due_at       REAL,                       -- since when it has needed a runner; NULL when it needs none
    asked_at     REAL NOT NULL,              -- the start of its budget
    ended_at     REAL,
    took         REAL,                       -- from due to first done, for this revision
    attempts     INTEGER NOT NULL DEFAULT 0,
    runner       TEXT,                       -- who claimed it last: history, never ownership
    token        TEXT,
    lease_until  REAL,
    unsure_until REAL,                       -- until when a write that nobody saw end may still land
    backoff      TEXT NOT NULL DEFAULT '{}', -- each runner that has tried it, and when that runner may again
    note         TEXT,                       -- why it is not done, for people
    cause        TEXT,                       -- the same, as a word for programs
    waived       TEXT,                       -- the cause that a retry overruled
    memo         TEXT NOT NULL DEFAULT '{}', -- what its handler saved
    history      TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY (kind, key),
    CHECK (state = 'pending' OR state = 'done' OR state = 'held' OR state = 'dead' OR state = 'cancelled'),
    CHECK (state != 'pending' OR due_at IS NOT NULL),
    CHECK ((token IS NULL) = (lease_until IS NULL))
) WITHOUT ROWID;

-- Finished jobs are in none of these, so a sweep costs the same however long the past is.

-- name: job_due
CREATE INDEX IF NOT EXISTS job_due ON job (kind, priority, due_at) WHERE due_at IS NOT NULL;

-- name: job_leased
CREATE INDEX IF NOT EXISTS job_leased ON job (token) WHERE token IS NOT NULL;

-- name: job_parked
CREATE INDEX IF NOT EXISTS job_parked ON job (state, cause, kind) WHERE state = 'held' OR state = 'dead';

-- name: gate
-- Holds back a whole kind of work for a time.
CREATE TABLE IF NOT EXISTS gate (
    kind     TEXT NOT NULL,
    scope    TEXT NOT NULL,              -- a runner, for its own back-off; or, for everyone, '*rate' or '*pause'
    until    REAL NOT NULL,
    strikes  INTEGER NOT NULL DEFAULT 0, -- failed probes; above 0, jobs pass one at a time
    suspects TEXT NOT NULL DEFAULT '[]', -- the jobs that have failed since the last one that did not
    note     TEXT,
    PRIMARY KEY (kind, scope)
) WITHOUT ROWID;

-- name: mark
-- Named moments: when a runner was last seen, when a wake-up is expected.
CREATE TABLE IF NOT EXISTS mark (
    name TEXT PRIMARY KEY,
    at   REAL NOT NULL,
    note TEXT
) WITHOUT ROWID;
