-- name: troubled
-- Each job that a person should hear of, under the one cause that they will hear of it by.
SELECT * FROM (
    SELECT iif(cause = 'dlq', 'dlq', 'late/' || kind) AS trouble, kind, key, note, NULL AS ended_at
    FROM job INDEXED BY job_due
    WHERE due_at IS NOT NULL AND state = 'pending'
      AND (cause = 'dlq' OR due_at <= {now} - iif(priority < 0, :budget, :late_after))
      AND NOT EXISTS (
          SELECT 1 FROM gate WHERE gate.kind = job.kind AND scope = '*pause' AND until > {now} - :late_after
      )
    UNION ALL
    SELECT iif(cause = 'draft', 'drafts', 'dead/' || kind), kind, key, note, ended_at
    FROM job INDEXED BY job_parked WHERE state = 'dead'
    UNION ALL
    SELECT 'held', kind, key, note, ended_at
    FROM job INDEXED BY job_parked WHERE state = 'held' AND cause IN ('duplicate', 'identity')
) WHERE instr(:kinds, json_quote(kind))

-- name: troubles
-- The version of a trouble changes when a job joins or leaves it, except that lateness is news only once.
SELECT trouble, iif(max(ended_at) IS NULL, 'open', count(*) || '-' || CAST(max(ended_at) * 1000 AS INTEGER)) AS version
FROM ({troubled}) GROUP BY trouble;

-- name: particulars
SELECT troubled.kind, troubled.note, post.path, json_extract(post.facts, '$.commit') AS "commit",
       count(*) OVER () AS total
FROM ({troubled}) AS troubled LEFT JOIN post ON post.id = troubled.key
WHERE trouble = :trouble ORDER BY troubled.ended_at DESC, troubled.note IS NULL LIMIT 20;

-- name: raised
SELECT kind, key, wanted, state FROM job WHERE kind > 'alert:' AND kind < 'alert;';

-- name: explanations
-- Why a job that nobody has tried is waiting.
SELECT note FROM gate WHERE kind = :kind AND note IS NOT NULL
UNION ALL
SELECT substr(name, 6) || ': ' || json_extract(note, '$."' || :kind || '"') FROM mark
WHERE name > 'seen:' AND name < 'seen;' AND json_extract(note, '$."' || :kind || '"') IS NOT NULL;
