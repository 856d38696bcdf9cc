-- What runners do to jobs. Each transition is one guarded statement, and is safe to repeat.

-- name: fence
-- True while the claim that made :token has not been ended or taken over.
EXISTS (SELECT 1 FROM job AS claimed WHERE claimed.token = :token)

-- name: recent_history
-- Makes room for one more entry. An entry is [time, runner, event, note].
iif(json_array_length(history) < 20, history, json_remove(history, '$[0]'))

-- name: open_to_runner
-- A job that ran out of budget keeps its due time, and gets one try from each runner that it has not met.
due_at IS NOT NULL AND (state != 'dead' OR json_extract(backoff, '$.' || :runner) IS NULL)

-- name: leases_and_backoff
max(coalesce(lease_until, 0), coalesce(json_extract(backoff, '$.' || :runner), 0))

-- name: claimable
kind = :kind AND {open_to_runner} AND max(due_at + :quiet, {leases_and_backoff}) <= {now}

-- name: probing
EXISTS (SELECT 1 FROM gate WHERE kind = :kind AND scope = :runner AND strikes > 0)

-- name: may_claim
-- This goes in a LIMIT, where SQLite asks it once. In a WHERE it would be asked of each job in the backlog.
NOT {fence}
AND NOT EXISTS (SELECT 1 FROM gate WHERE kind = :kind AND scope IN (:runner, '*rate', '*pause') AND until > {now})

-- name: want
-- :jobs is a list of [key, revision, first state, priority, first memo]. Asking again for a revision changes nothing.
INSERT INTO job (kind, key, wanted, state, priority, memo, asked_at, due_at)
SELECT :kind, json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]'),
       json_extract(value, '$[3]'), json_extract(value, '$[4]'), max({now}, coalesce(:due_at, 0)),
       iif(json_extract(value, '$[2]') = 'pending', coalesce(:due_at, {now}), NULL)
FROM json_each(:jobs)
WHERE :token IS NULL OR {fence}
ON CONFLICT (kind, key) DO UPDATE SET
    wanted = excluded.wanted, state = 'pending', asked_at = excluded.asked_at,
    -- Waiting counts from the oldest request that has not been served.
    due_at = min(coalesce(:due_at, {now}), coalesce(iif(state = 'dead', NULL, due_at), 9e99)),
    priority = iif(memo = '{}' AND excluded.memo != '{}', excluded.priority, priority),
    memo = iif(memo = '{}', excluded.memo, memo),
    attempts = 0, backoff = '{}', took = NULL, note = NULL, cause = NULL
WHERE wanted != excluded.wanted;

-- name: claim
UPDATE job SET
    state = 'pending', token = :token, lease_until = {now} + :lease, runner = :runner,
    asked_at = iif(state = 'done', {now}, asked_at),
    attempts = iif(state = 'done', 1, attempts + 1),
    -- A token that is still here belongs to a runner that died or froze. Its write may yet land. It also backs off,
    -- so that a runner that dies on this job every time cannot keep it from the others.
    unsure_until = iif(token IS NULL, unsure_until, max(coalesce(unsure_until, 0), lease_until + :settle)),
    backoff = iif(token IS NULL, backoff, json_set(backoff, '$.' || runner, {now} + :lease * (1 + attempts / 4.0))),
    history = iif(token IS NULL, history,
                  json_insert({recent_history}, '$[#]', json_array(lease_until, runner, 'lapsed', NULL)))
WHERE kind = :kind AND key IN (
    SELECT key FROM (
        SELECT key FROM job INDEXED BY job_due WHERE {claimable}
        ORDER BY priority DESC, due_at DESC LIMIT iif({may_claim} AND NOT {probing}, :batch, 0)
    )
    UNION ALL
    -- A probe is the job least lately tried, so that one bad job cannot pass for an outage.
    SELECT key FROM (
        SELECT key FROM job INDEXED BY job_due WHERE {claimable}
        ORDER BY json_extract(backoff, '$.' || :runner), priority DESC, due_at DESC LIMIT {may_claim} AND {probing}
    )
);

-- name: claimed
-- A pause is not charged to the budget.
SELECT key, wanted, attempts, due_at, waived, memo,
       max(asked_at, coalesce((SELECT until FROM gate WHERE kind = :kind AND scope = '*pause'), 0)) AS asked_at,
       unsure_until IS NOT NULL AS unsure, json_extract(backoff, '$.' || :runner) IS NOT NULL AS tried
FROM job WHERE token = :token;

-- name: after_claim
-- `more` says whether a job was left behind, so that no claim is made only to find that none was.
SELECT {now} AS now, iif({fence}, EXISTS (SELECT 1 FROM job INDEXED BY job_due WHERE {claimable}), 0) AS more;

-- name: take_probe
-- While one probe is out, the gate lets no other through.
UPDATE gate SET until = iif(strikes > 0, {now} + :lease, until)
WHERE kind = :kind AND scope = :runner AND {fence}
RETURNING strikes, suspects;

-- name: renew
-- :memos maps keys to what their handler wants saved.
UPDATE job SET
    lease_until = {now} + :lease,
    memo = coalesce((SELECT value FROM json_each(:memos) AS saved WHERE saved.key = job.key), memo)
WHERE token = :token
RETURNING key, wanted, state;

-- name: finish
-- :jobs maps keys to [revision, memo, whether a write is unclear, seconds until it is wanted again]. `LIMIT -1`, `sort`
-- and `+` leave every version of SQLite one plan: go through :jobs, and look each up by its primary key.
UPDATE job SET
    token = NULL, lease_until = NULL, ended_at = {now}, memo = coalesce(done.memo, job.memo),
    state = iif(wanted = done.revision OR state != 'pending', 'done', 'pending'),
    took = iif(wanted = done.revision, coalesce(took, {now} - due_at), NULL),
    due_at = CASE
        WHEN wanted = '' THEN NULL -- Cancelled for good: there is no revision to look at again.
        WHEN wanted != done.revision AND state = 'pending' THEN asked_at
        WHEN done.unclear THEN lease_until + :settle
        WHEN unsure_until > :claimed_at THEN unsure_until
        ELSE {now} + done.again
    END,
    unsure_until = CASE
        WHEN done.unclear THEN lease_until + :settle
        WHEN unsure_until > :claimed_at THEN unsure_until
    END,
    priority = 0, backoff = '{}', note = NULL, cause = NULL, waived = NULL,
    history = json_insert({recent_history}, '$[#]', json_array({now}, runner, 'done', NULL))
FROM (
    SELECT :kind AS sort, key AS id, json_extract(value, '$[0]') AS revision, json_extract(value, '$[1]') AS memo,
           json_extract(value, '$[2]') AS unclear, json_extract(value, '$[3]') AS again
    FROM json_each(:jobs) LIMIT -1
) AS done
WHERE job.kind = done.sort AND job.key = done.id AND +job.token = :token
RETURNING key;

-- name: still_wanted
-- False once the job has been revised, completed or cancelled: a setback then says nothing about it.
(wanted = ended.revision AND job.state = 'pending')

-- name: set_back
-- :jobs maps keys to [revision, whether a write is unclear]. They share the rest of their fate.
UPDATE job SET
    token = NULL, lease_until = NULL,
    unsure_until = iif(ended.unclear, max(coalesce(unsure_until, 0), iif(:settle, lease_until + :settle, 0)),
                       unsure_until),
    state = iif({still_wanted}, :state, state),
    due_at = iif({still_wanted} AND :parked, NULL, due_at),
    ended_at = iif({still_wanted} AND :event IS NOT NULL, {now}, ended_at),
    attempts = iif({still_wanted} AND NOT :counts, max(attempts - 1, 0), attempts),
    backoff = iif({still_wanted} AND :event IS NOT NULL,
                  json_set(backoff, '$.' || runner, {now} + :wait), json_replace(backoff, '$.' || runner, {now})),
    note = iif({still_wanted}, coalesce(:note, note), note),
    cause = iif({still_wanted} AND :state != 'pending', :cause, cause),
    -- Waiting for the same reason as before is not news.
    history = iif(:event IS NULL OR (:state = 'pending' AND NOT :counts AND note IS :note), history,
                  json_insert({recent_history}, '$[#]', json_array({now}, runner, :event, :note)))
FROM (
    SELECT :kind AS sort, key AS id, json_extract(value, '$[0]') AS revision, json_extract(value, '$[1]') AS unclear
    FROM json_each(:jobs) LIMIT -1
) AS ended
WHERE job.kind = ended.sort AND job.key = ended.id AND +job.token = :token
RETURNING key;

-- name: ask_for_recheck
-- From a runner that wrote, and then found that its lease had been taken over.
UPDATE job SET
    unsure_until = max(coalesce(unsure_until, 0), {now} + :settle),
    due_at = iif(state = 'done' AND wanted != '', {now}, due_at)
WHERE kind = :kind AND key IN (SELECT value FROM json_each(:keys));

-- name: owe_timeout
-- Goes just ahead of the `set_back` that ends these jobs, so that no crash can come between.
INSERT INTO job (kind, key, wanted, state, memo, asked_at, due_at)
SELECT :timeouts, job.key, :token, 'pending', json_object('reason', :note), {now}, {now}
FROM json_each(:jobs) AS ended CROSS JOIN job ON job.kind = :kind AND job.key = ended.key
WHERE job.token = :token AND job.state = 'pending' AND job.wanted = json_extract(ended.value, '$[0]')
ON CONFLICT (kind, key) DO UPDATE SET
    wanted = excluded.wanted, state = 'pending', memo = excluded.memo, asked_at = {now}, due_at = {now},
    attempts = 0, backoff = '{}';

-- name: set_gate
INSERT INTO gate (kind, scope, until, strikes, suspects, note)
SELECT :kind, :scope, {now} + :wait, :strikes, :suspects, :note WHERE :token IS NULL OR {fence}
ON CONFLICT (kind, scope) DO UPDATE SET
    until = iif(scope = '*rate', max(until, excluded.until), excluded.until),
    strikes = excluded.strikes, suspects = excluded.suspects, note = excluded.note;

-- name: open_gate
DELETE FROM gate WHERE kind = :kind AND scope = :scope;

-- name: agenda
-- :kinds maps names to quiet periods. For each that has work: the seconds until this runner can next claim, or NULL.
SELECT open.kind,
    max(
        coalesce(
            (SELECT {now} FROM job INDEXED BY job_due WHERE kind = open.kind AND {open_to_runner}
             AND max(due_at + quiet, {leases_and_backoff}) <= {now} ORDER BY priority DESC, due_at DESC LIMIT 1),
            (SELECT min(max(due_at + quiet, {leases_and_backoff})) FROM job INDEXED BY job_due
             WHERE kind = open.kind AND {open_to_runner})
        ),
        coalesce((SELECT max(until) FROM gate WHERE kind = open.kind AND scope IN (:runner, '*rate', '*pause')), 0)
    ) - {now} AS wait,
    EXISTS (SELECT 1 FROM job INDEXED BY job_due WHERE kind = open.kind AND due_at <= {now} AND state = 'pending')
        AS pending
FROM (
    -- Hops from one kind in the index to the next, so that an idle ledger costs a row and a backlog no more.
    WITH RECURSIVE hop (kind) AS (
        SELECT min(kind) FROM job INDEXED BY job_due WHERE due_at IS NOT NULL
        UNION ALL
        SELECT (SELECT min(kind) FROM job INDEXED BY job_due WHERE due_at IS NOT NULL AND kind > hop.kind)
        FROM hop WHERE kind IS NOT NULL
    )
    SELECT kind, json_extract(:kinds, '$."' || kind || '"') AS quiet FROM hop
) AS open
WHERE quiet IS NOT NULL;
