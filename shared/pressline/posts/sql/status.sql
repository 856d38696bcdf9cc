-- name: columns
post.id, post.path, post.title, post.deleted, job.kind, job.state, job.wanted, job.attempts, job.note, job.cause,
job.memo, job.due_at - {now} AS due_in, json_extract(post.facts, '$.standing', '$.errors', '$.warnings') AS facts,
(SELECT json_array(state, note, json_extract(memo, '$.live_at')) FROM job AS watch
 WHERE job.kind GLOB 'site:*' AND watch.kind = 'watch' AND watch.key = post.id) AS watch

-- name: shown
-- A post whose draft has gone is shown until another takes its path.
(post.deleted IS NULL OR NOT EXISTS (
    SELECT 1 FROM tie CROSS JOIN post AS heir ON heir.id = tie.post
    WHERE tie.name = 'path:' || post.path AND heir.deleted IS NULL
))

-- name: all
SELECT {columns}
FROM json_each(:kinds) AS kinds CROSS JOIN job ON job.kind = kinds.value CROSS JOIN post ON post.id = job.key
WHERE {shown};

-- name: of_posts
SELECT {columns}, job.history
FROM json_each(:ids) AS ids CROSS JOIN post ON post.id = ids.value
CROSS JOIN json_each(:kinds) AS kinds CROSS JOIN job ON job.kind = kinds.value AND job.key = post.id;

-- name: unfinished
SELECT {columns}
FROM (
    SELECT * FROM job INDEXED BY job_due WHERE due_at IS NOT NULL AND state = 'pending'
    UNION ALL
    SELECT * FROM job INDEXED BY job_parked WHERE state = 'held' OR state = 'dead'
) AS job CROSS JOIN post ON post.id = job.key
WHERE job.kind IN (SELECT value FROM json_each(:kinds));

-- name: named
SELECT id, path, CASE
    WHEN :name IN (id, path) THEN 1
    WHEN substr(path, -length(:name) - 1) = '/' || :name THEN 2
    WHEN json_extract(facts, '$.place.slug') = :name THEN 3
END AS closeness
FROM post WHERE closeness IS NOT NULL AND {shown} ORDER BY closeness, path;

-- name: scan
SELECT state, note FROM job WHERE kind = 'scan' AND key = 'branch';

-- name: gates
SELECT kind, scope, until - {now} AS wait, note FROM gate WHERE note IS NOT NULL AND (strikes > 0 OR until > {now});
