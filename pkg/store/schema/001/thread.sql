-- A thread's turns are the runs that name it, and its history is their events.
-- This row holds only what a person or a tool can change.
CREATE TABLE threads (
    id       TEXT PRIMARY KEY,
    agent    TEXT NOT NULL,
    settings TEXT NOT NULL,
    planning INTEGER NOT NULL,
    todos    TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE goals (
    thread           TEXT PRIMARY KEY REFERENCES threads ON DELETE CASCADE,
    objective        TEXT NOT NULL,
    status           TEXT NOT NULL,
    budget_tokens    INTEGER NOT NULL,
    budget_time      INTEGER NOT NULL,
    used_tokens      INTEGER NOT NULL,
    used_time        INTEGER NOT NULL,
    published_tokens INTEGER NOT NULL,
    published_time   INTEGER NOT NULL
) WITHOUT ROWID;
