-- name: post
CREATE TABLE IF NOT EXISTS post (
    id      TEXT PRIMARY KEY,
    path    TEXT NOT NULL,
    blob    TEXT NOT NULL,
    title   TEXT NOT NULL,
    deleted INTEGER,        -- the scan that found its draft gone
    wake_at REAL,           -- when a scan must look at it again, though its draft has not changed
    facts   TEXT NOT NULL   -- the rest of a `Post`
);

-- name: post_wake
CREATE INDEX IF NOT EXISTS post_wake ON post (wake_at) WHERE wake_at IS NOT NULL;

-- name: post_date
CREATE INDEX IF NOT EXISTS post_date ON post (coalesce(json_extract(facts, '$.place.date'), '') || ' ' || id);

-- name: tie
-- Every way to find a post, so that a scan reads only the posts that a push concerns. `Post.ties` lists the names.
CREATE TABLE IF NOT EXISTS tie (
    name TEXT NOT NULL,
    post TEXT NOT NULL,
    sha  TEXT,          -- of a file whose changes the post follows; '' while that file is missing
    PRIMARY KEY (name, post)
) WITHOUT ROWID;
