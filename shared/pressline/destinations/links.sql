-- Which post on a service is which draft's.

-- name: linked
SELECT key, json_extract(memo, '$.id') AS id FROM job WHERE kind = :kind AND json_extract(memo, '$.at') = :at;

-- name: announced
SELECT json_extract(memo, '$.id') AS id FROM job
WHERE kind = :kind AND json_extract(memo, '$.id') IN (SELECT value FROM json_each(:ids));

-- name: marked
SELECT post FROM tie WHERE name = 'mark:' || :mark;

-- name: titled
SELECT id FROM post WHERE title = :title AND deleted IS NULL AND id != :id LIMIT 1;

-- name: unlinked
SELECT key FROM job INDEXED BY job_due
WHERE kind = :kind AND due_at <= {now} AND state = 'pending' AND wanted != :hidden AND token IS NOT :token
  AND json_extract(memo, '$.id') IS NULL
LIMIT 1;

-- name: link
-- The token of a lapsed lease is dropped, which fences its runner out.
UPDATE job SET
    memo = :memo, state = 'pending', due_at = {now}, asked_at = {now}, attempts = 0, backoff = '{}',
    token = NULL, lease_until = NULL, note = NULL, cause = NULL, waived = NULL, priority = 0,
    history = json_insert({recent_history}, '$[#]', json_array({now}, :by, 'adopted', NULL))
WHERE kind = :kind AND key = :key AND wanted != '' AND coalesce(lease_until, 0) <= {now}
RETURNING key;
