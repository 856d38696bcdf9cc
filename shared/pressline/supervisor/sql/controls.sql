-- What callers and people do to jobs, from outside any lease.

-- name: chosen
kind = :kind AND key IN (SELECT value FROM json_each(:keys))

-- name: complete
UPDATE job SET
    state = 'done', due_at = NULL, ended_at = {now}, took = {now} - due_at, note = NULL, cause = NULL,
    history = json_insert({recent_history}, '$[#]', json_array({now}, :by, 'done', NULL))
WHERE {chosen} AND state != 'done';

-- name: retry
-- A job that is done is looked at again, in case its result has gone. The due time stays if it is in the past.
UPDATE job SET
    waived = CASE state WHEN 'held' THEN cause WHEN 'done' THEN 'done' ELSE waived END,
    unsure_until = iif(state = 'done', coalesce(unsure_until, 0), unsure_until),
    due_at = iif(state = 'pending', min(due_at, {now}), {now}),
    state = 'pending', asked_at = {now}, attempts = 0, backoff = '{}', note = NULL, cause = NULL,
    priority = max(priority, 0),
    history = json_insert({recent_history}, '$[#]', json_array({now}, :by, 'retried', NULL))
WHERE {chosen} AND wanted != ''
RETURNING kind, key;

-- name: hurry_probe
UPDATE gate SET until = min(until, {now}) WHERE kind = :kind AND scope NOT IN ('*rate', '*pause');

-- name: end_pause
UPDATE gate SET until = min(until, {now}) WHERE kind = :kind AND scope = '*pause';

-- name: move_to_front
UPDATE job SET priority = 1 WHERE {chosen} AND state = 'pending' RETURNING kind, key;

-- name: cancel
-- With :for_good, the revision is forgotten: no retry brings the job back, but asking for it again does.
UPDATE job SET
    state = 'cancelled', wanted = iif(:for_good, '', wanted), due_at = NULL, ended_at = {now},
    note = :note, cause = NULL,
    history = json_insert({recent_history}, '$[#]', json_array({now}, :by, 'cancelled', :note))
WHERE {chosen} AND state NOT IN ('done', 'cancelled') AND (:token IS NULL OR {fence})
RETURNING kind, key;

-- name: stay_cancelled
-- Goes ahead of a `want` that is not to revive what a person cancelled. :jobs maps keys to revisions.
UPDATE job SET wanted = (SELECT value FROM json_each(:jobs) AS asked WHERE asked.key = job.key)
WHERE kind = :kind AND key IN (SELECT key FROM json_each(:jobs)) AND state = 'cancelled' AND wanted != '' AND {fence};

-- name: flag
-- Notes a cause on the jobs of a kind that are waiting. They stay pending.
UPDATE job INDEXED BY job_due SET
    cause = :cause, history = json_insert({recent_history}, '$[#]', json_array({now}, :by, :cause, :note))
WHERE kind = :kind AND due_at <= {now} AND state = 'pending' AND cause IS NOT :cause;

-- name: dead
SELECT * FROM job INDEXED BY job_parked WHERE state = 'dead' AND (:kind IS NULL OR kind = :kind) ORDER BY kind, key;

-- name: jobs
SELECT * FROM job WHERE {chosen};

-- name: forget
DELETE FROM job
WHERE kind = :kind AND state = 'done' AND due_at IS NULL AND token IS NULL AND ended_at <= {now} - :age
  AND (:revision IS NULL OR wanted = :revision);

-- name: set_mark
INSERT INTO mark (name, at, note) VALUES (:name, {now}, :note)
ON CONFLICT (name) DO UPDATE SET at = excluded.at, note = excluded.note;

-- name: set_alarm
-- Returns a row unless a wake-up is already expected by then.
INSERT INTO mark (name, at) VALUES (:name, {now} + :wait)
ON CONFLICT (name) DO UPDATE SET at = excluded.at WHERE at <= {now} + 1 OR at > excluded.at + 0.25
RETURNING name;
