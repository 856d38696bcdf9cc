-- The page is read again every few seconds, and D1 bills each row. So each query here seeks, and has a limit.

-- name: date
-- As in the index `post_date`. It is also the cursor of a page.
coalesce(json_extract(facts, '$.place.date'), '') || ' ' || id

-- name: newest
SELECT id, {date} AS cursor FROM post INDEXED BY post_date
WHERE {date} < :before AND {shown} ORDER BY {date} DESC LIMIT :limit;

-- name: text
lower(title || ' ' || path)

-- name: matching
-- SQLite folds the case of ASCII alone, so the phrase comes in each way that it is likely to be written.
SELECT id, {date} AS cursor FROM post INDEXED BY post_date
WHERE {date} < :before AND (
    instr({text}, lower(:lower)) OR instr({text}, lower(:capital)) OR instr({text}, lower(:title))
    OR instr({text}, lower(:upper))
) AND {shown}
ORDER BY {date} DESC LIMIT :limit;

-- name: ours
+kind IN (SELECT value FROM json_each(:kinds))

-- name: stuck
SELECT key AS id FROM job INDEXED BY job_parked WHERE state = 'dead' AND ({ours} OR +kind = 'watch')
UNION ALL
SELECT key FROM job INDEXED BY job_parked WHERE state = 'held' AND cause IN ('duplicate', 'identity') AND {ours}
LIMIT :limit OFFSET :skip;

-- name: pending
-- In the order in which a runner takes them.
SELECT key AS id FROM job INDEXED BY job_due
WHERE kind = :kind AND due_at IS NOT NULL AND state = 'pending'
ORDER BY priority DESC, due_at DESC LIMIT :limit OFFSET :skip;

-- name: held
SELECT key AS id FROM job INDEXED BY job_parked WHERE state = 'held' AND cause IN ('archive', 'backfill') AND {ours}
LIMIT :limit OFFSET :skip;

-- name: took
SELECT recent.id, recent.title, job.kind, job.took
FROM (SELECT id, title FROM post INDEXED BY post_date ORDER BY {date} DESC LIMIT :limit) AS recent
CROSS JOIN json_each(:kinds) AS kinds CROSS JOIN job ON job.kind = kinds.value AND job.key = recent.id
WHERE job.took IS NOT NULL AND job.wanted != 'hidden';

-- name: healthy
-- Late means what it means to the alerts: not the backfill, and not what is paused.
SELECT EXISTS (SELECT 1 FROM mark WHERE name = 'seen:' || :runner AND at >= {now} - :silent_after) AND NOT EXISTS (
    SELECT 1 FROM json_each(:kinds) AS kinds
    WHERE NOT EXISTS (SELECT 1 FROM gate WHERE kind = kinds.value AND scope = '*pause' AND until > {now} - :late_after)
      AND EXISTS (
        SELECT 1 FROM job INDEXED BY job_due
        WHERE kind = kinds.value AND priority IN (0, 1) AND due_at <= {now} - :late_after AND state = 'pending'
      )
) AS healthy;
