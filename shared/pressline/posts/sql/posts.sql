-- name: scan_memo
SELECT memo, {now} AS now FROM job WHERE kind = 'scan' AND key = 'branch';

-- name: waking
SELECT path FROM post WHERE wake_at <= {now};

-- name: next_wake
SELECT min(wake_at) AS at FROM post WHERE wake_at > {now};

-- name: live_drafts
SELECT path, blob FROM post WHERE deleted IS NULL;

-- name: used_files
SELECT DISTINCT substr(name, 6) AS path, sha FROM tie WHERE name > 'file:' AND name < 'file;' AND sha IS NOT NULL;

-- name: tied
-- `on_site` is set once any attempt has come as far as its commit.
SELECT post.*, EXISTS (
    SELECT 1 FROM json_each(:sites) AS site CROSS JOIN job ON job.kind = site.value AND job.key = post.id
    WHERE job.memo != '{}'
) AS on_site
FROM post WHERE id IN (SELECT post FROM tie WHERE name IN (SELECT value FROM json_each(:names)));

-- name: dependants
SELECT tie.name, post.path
FROM json_each(:names) AS asked CROSS JOIN tie ON tie.name = asked.value CROSS JOIN post ON post.id = tie.post
WHERE tie.sha IS NOT NULL;

-- name: save
INSERT INTO post (id, path, blob, title, deleted, wake_at, facts)
SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]'),
       json_extract(value, '$[3]'), json_extract(value, '$[4]'), json_extract(value, '$[5]'),
       json_extract(value, '$[6]')
FROM json_each(:posts) WHERE {fence}
ON CONFLICT (id) DO UPDATE SET
    path = excluded.path, blob = excluded.blob, title = excluded.title, deleted = excluded.deleted,
    wake_at = excluded.wake_at, facts = excluded.facts;

-- name: tie
INSERT INTO tie (name, post, sha)
SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]')
FROM json_each(:ties) WHERE {fence}
ON CONFLICT (name, post) DO UPDATE SET sha = excluded.sha;

-- name: untie
DELETE FROM tie
WHERE (name, post) IN (SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(:ties))
  AND {fence};

-- name: wake
UPDATE post SET wake_at = 0
WHERE id IN (SELECT post FROM tie WHERE name IN (SELECT 'path:' || value FROM json_each(:paths)))
  AND deleted IS NULL AND {fence};

-- name: wake_all
UPDATE post SET wake_at = 0 WHERE deleted IS NULL AND {fence};

-- name: claimed
SELECT post.* FROM job CROSS JOIN post ON post.id = job.key WHERE job.token = :token;

-- name: committed
-- What each finished job left on a site. Nobody wants the page of a deleted draft back, but a withdrawal still holds.
SELECT key, json_extract(memo, '$.paths') AS paths, json_extract(memo, '$.sha') AS sha
FROM job CROSS JOIN post ON post.id = job.key
WHERE kind = :kind AND state = 'done' AND paths IS NOT NULL AND (deleted IS NULL OR wanted = :hidden);

-- name: other_users
-- A few of the other posts that have each of these files on this site. One is enough to know, and a logo has thousands.
SELECT (
    SELECT json_group_array(json(assets)) FROM (
        SELECT json_extract(job.memo, '$.assets') AS assets
        FROM tie CROSS JOIN job ON job.kind = :kind AND job.key = tie.post
        WHERE tie.name = 'file:' || source.value
          AND EXISTS (SELECT 1 FROM json_each(job.memo, '$.assets') AS has WHERE source.value IN (has.key, has.value))
          AND tie.post NOT IN (SELECT value FROM json_each(:except_for))
        LIMIT 5
    )
) AS users
FROM json_each(:sources) AS source;

-- name: perhaps_left
-- The files that other posts have let go of by a commit, or at a head, that is still in doubt.
SELECT former.key AS path FROM job INDEXED BY job_due, json_each(job.memo, '$.former') AS former
WHERE kind = :kind AND due_at IS NOT NULL AND unsure_until IS NOT NULL AND token IS NOT :token;

-- name: release_backfill
-- One at a time, so that the pace holds across all runners and a fresh post never queues behind the archive.
UPDATE job SET
    state = 'pending', waived = cause, cause = NULL, note = NULL, attempts = 0, backoff = '{}',
    due_at = turn.at, asked_at = turn.at
FROM (SELECT max({now}, coalesce((SELECT at FROM mark WHERE name = 'backfill:' || :kind), 0) + :gap) AS at) AS turn
WHERE kind = :kind AND key = (
    SELECT key FROM job INDEXED BY job_parked WHERE state = 'held' AND cause = 'backfill' AND kind = :kind
    ORDER BY json_extract(memo, '$.archive'), key
    LIMIT NOT EXISTS (
        SELECT 1 FROM job INDEXED BY job_due
        WHERE kind = :kind AND priority = -1 AND due_at IS NOT NULL AND state = 'pending'
    )
)
RETURNING kind;

-- name: recall_backfill
-- A post is released ahead of its turn, under a config that may not last until then.
-- What a person released has a higher priority, and stays released.
UPDATE job INDEXED BY job_due SET waived = NULL
WHERE due_at IS NOT NULL AND priority = -1 AND waived = 'backfill' AND {fence};
