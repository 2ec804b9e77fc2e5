-- Times are Unix nanoseconds, and 0 is "not yet". Days are UTC. Money is in
-- millionths of a millionth of a US dollar.

CREATE TABLE runs (
    id          TEXT PRIMARY KEY,
    kind        TEXT NOT NULL,
    thread      TEXT NOT NULL,
    agent       TEXT NOT NULL,
    topic       TEXT NOT NULL,
    model       TEXT NOT NULL,
    config_hash TEXT NOT NULL,
    request     TEXT NOT NULL,
    status      TEXT NOT NULL,
    path        TEXT NOT NULL,
    started     INTEGER NOT NULL,
    ended       INTEGER NOT NULL
);
CREATE INDEX runs_by_thread ON runs (thread) WHERE thread <> '';

-- Append-only: id is the order, in a run and in a thread.
CREATE TABLE events (
    id     INTEGER PRIMARY KEY,
    run    TEXT NOT NULL,
    thread TEXT NOT NULL,
    step   TEXT NOT NULL,
    kind   TEXT NOT NULL,
    body   TEXT NOT NULL
);
CREATE INDEX events_by_run ON events (run);
CREATE INDEX events_by_thread ON events (thread) WHERE thread <> '';

-- Evidence: never changed, never evicted.
CREATE TABLE sources (
    hash   TEXT PRIMARY KEY,
    text   TEXT NOT NULL,
    blocks TEXT NOT NULL
);

CREATE TABLE ledger (
    id          INTEGER PRIMARY KEY,
    run         TEXT NOT NULL,
    day         TEXT NOT NULL,
    agent       TEXT NOT NULL,
    provider    TEXT NOT NULL,
    model       TEXT NOT NULL,
    input       INTEGER NOT NULL,
    cached      INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    output      INTEGER NOT NULL,
    cost        INTEGER, -- NULL is unknown, which is not free
    estimated   INTEGER NOT NULL,
    elapsed     INTEGER NOT NULL
);
CREATE INDEX ledger_by_run ON ledger (run);

-- Each day's known cost, so that the daily cap takes one look-up.
CREATE TABLE ledger_days (
    day  TEXT PRIMARY KEY,
    cost INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TRIGGER ledger_inserted AFTER INSERT ON ledger WHEN new.cost <> 0 BEGIN
    INSERT INTO ledger_days VALUES (new.day, new.cost) ON CONFLICT DO UPDATE SET cost = cost + new.cost;
END;
CREATE TRIGGER ledger_updated AFTER UPDATE OF cost ON ledger WHEN new.cost IS NOT old.cost BEGIN
    INSERT INTO ledger_days VALUES (new.day, coalesce(new.cost, 0))
    ON CONFLICT DO UPDATE SET cost = cost + coalesce(new.cost, 0) - coalesce(old.cost, 0);
END;
CREATE TRIGGER ledger_deleted AFTER DELETE ON ledger WHEN old.cost <> 0 BEGIN
    UPDATE ledger_days SET cost = cost - old.cost WHERE day = old.day;
END;

CREATE TABLE notes (
    key     TEXT PRIMARY KEY,
    value   TEXT NOT NULL,
    updated INTEGER NOT NULL
) WITHOUT ROWID;

-- The page cache. A page gets a new id each time it is stored, and filled is
-- the running total of bytes ever stored, up to and including it.
CREATE TABLE cached_pages (
    id            INTEGER PRIMARY KEY,
    url           TEXT NOT NULL UNIQUE,
    filled        INTEGER NOT NULL,
    final_url     TEXT NOT NULL,
    etag          TEXT NOT NULL,
    last_modified TEXT NOT NULL,
    fetched       INTEGER NOT NULL,
    expires       INTEGER NOT NULL,
    source        TEXT NOT NULL,
    blocks        TEXT NOT NULL,
    links         TEXT NOT NULL,
    text          TEXT NOT NULL
);
CREATE INDEX cached_pages_by_age ON cached_pages (filled);

-- The queue for each lease. The lowest ticket of a name holds it.
CREATE TABLE tickets (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    seat INTEGER NOT NULL
);
CREATE INDEX tickets_by_name ON tickets (name);
