-- Format 1, with which every file begins. It is never changed; history.sql makes format 2 of it.

CREATE TABLE texts (
    seq  INTEGER PRIMARY KEY,
    id   TEXT NOT NULL,
    slot TEXT NOT NULL,
    json TEXT NOT NULL,
    UNIQUE (id, slot)
);

CREATE TABLE generation (value INTEGER NOT NULL);
INSERT INTO generation VALUES (0);

-- Times are Unix milliseconds.
CREATE TABLE claims (
    name    TEXT PRIMARY KEY,
    holder  TEXT NOT NULL,
    expires INTEGER NOT NULL
) WITHOUT ROWID;

-- The bytes have a table of their own, so that moving an expiry rewrites a small row.
CREATE TABLE blobs (
    name    TEXT PRIMARY KEY,
    meta    TEXT NOT NULL,
    size    INTEGER NOT NULL,
    expires INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE blob_data (
    name TEXT PRIMARY KEY REFERENCES blobs ON DELETE CASCADE,
    data BLOB
);

PRAGMA user_version = 1;
