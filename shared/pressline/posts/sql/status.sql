-- name: columns
-- Nearly every job is published with nothing more to say, and has no `detail` to build, send or parse.
post.id, post.path, post.title, job.kind, job.attempts, json_extract(job.memo, '$.url') AS url,
strftime('%Y-%m-%dT%H:%M:%S+00:00', json_extract(watch.memo, '$.live_at'), 'unixepoch') AS live_at,
iif(
    job.state = 'done' AND job.wanted != 'hidden' AND post.deleted IS NULL AND watch.note IS NULL
        AND json_array_length(post.facts, '$.warnings') = 0,
    NULL,
    json_object(
        'state', job.state, 'wanted', job.wanted, 'note', job.note, 'cause', job.cause, 'priority', job.priority,
        'due_at', job.due_at, 'runner', job.runner, 'lease_until', job.lease_until, 'backoff', json(job.backoff),
        'was_up', json_remove(job.memo, '$.archive') != '{}', 'deleted', post.deleted IS NOT NULL,
        'standing', json_extract(post.facts, '$.standing'), 'date', json_extract(post.facts, '$.place.date'),
        'errors', json_extract(post.facts, '$.errors'), 'warnings', json_extract(post.facts, '$.warnings'),
        'watch_state', watch.state, 'watch_note', watch.note
    )
) AS detail

-- name: with_watch
LEFT JOIN job AS watch ON watch.kind = iif(job.kind GLOB 'site:*', 'watch', NULL) AND watch.key = post.id

-- name: shown
-- A post whose draft has gone is shown until another takes its path.
(post.deleted IS NULL OR NOT EXISTS (
    SELECT 1 FROM tie CROSS JOIN post AS heir ON heir.id = tie.post
    WHERE tie.name = 'path:' || post.path AND heir.deleted IS NULL
))

-- name: all
-- In the order of ids, so that each kind's jobs are read in the order in which they are stored.
SELECT {columns}
FROM post CROSS JOIN json_each(:kinds) AS kinds CROSS JOIN job ON job.kind = kinds.value AND job.key = post.id
{with_watch}
WHERE {shown} ORDER BY post.id;

-- name: of_posts
SELECT {columns}, job.history
FROM json_each(:ids) AS ids CROSS JOIN post ON post.id = ids.value
CROSS JOIN json_each(:kinds) AS kinds CROSS JOIN job ON job.kind = kinds.value AND job.key = post.id
{with_watch};

-- name: of_the_archive
coalesce(cause, '') IN ('archive', 'backfill')

-- name: held_back
SELECT kind, cause, count(*) AS posts FROM job INDEXED BY job_parked
WHERE state = 'held' AND {of_the_archive} AND +kind IN (SELECT value FROM json_each(:kinds)) GROUP BY cause, kind;

-- name: tally
SELECT kind, state, count(*) AS jobs FROM (
    SELECT kind, state FROM job INDEXED BY job_due WHERE due_at <= {now} AND state = 'pending'
    UNION ALL
    SELECT kind, state FROM job INDEXED BY job_parked WHERE state = 'held' OR state = 'dead'
) WHERE kind IN (SELECT value FROM json_each(:kinds)) GROUP BY kind, state;

-- name: unfinished
SELECT {columns}
FROM (
    SELECT * FROM job INDEXED BY job_due WHERE due_at IS NOT NULL AND state = 'pending'
    UNION ALL
    SELECT * FROM job INDEXED BY job_parked
    WHERE (state = 'held' OR state = 'dead') AND (state = 'dead' OR NOT {of_the_archive})
) AS job CROSS JOIN post ON post.id = job.key
{with_watch}
WHERE job.kind IN (SELECT value FROM json_each(:kinds));

-- name: exactly
SELECT id, path, 1 AS closeness FROM post
WHERE id IN (SELECT :name UNION ALL SELECT post FROM tie WHERE name = 'path:' || :name) AND (id = :name OR {shown});

-- name: named
SELECT id, path, CASE
    WHEN substr(path, -length(:name) - 1) = '/' || :name THEN 2
    WHEN json_extract(facts, '$.place.slug') = :name THEN 3
END AS closeness
FROM post WHERE closeness IS NOT NULL AND {shown} ORDER BY closeness, path;

-- name: scan
SELECT {now} AS now, (SELECT note FROM job WHERE kind = 'scan' AND key = 'branch' AND state = 'pending') AS note;

-- name: gates
SELECT kind, scope, until, note FROM gate WHERE strikes > 0 OR until > {now};

-- name: seen
SELECT substr(name, 6) AS runner, at, note FROM mark WHERE name > 'seen:' AND name < 'seen;';
