-- What format 2 adds to format 1. A change to this file needs a new format number and a migration.
-- Triggers follow the texts, so that they also follow an older server that still has the file open.

-- Times are Unix microseconds.
CREATE TABLE history (
    id        TEXT PRIMARY KEY,
    seen      INTEGER NOT NULL DEFAULT 0, -- 0: a page that has only been named so far
    served    TEXT,                       -- JSON. NULL: there has been no sighting.
    served_at INTEGER NOT NULL DEFAULT 0,
    page      INTEGER NOT NULL DEFAULT FALSE,
    position  INTEGER,                    -- in the index. NULL: not in it.
    revision  INTEGER NOT NULL DEFAULT (random()) -- changes with the texts
) WITHOUT ROWID;

CREATE INDEX history_by_seen ON history (seen, id, position);
CREATE INDEX history_by_position ON history (position, seen);

-- The ids with a text that history does not know of yet.
CREATE TABLE unlisted (id TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO unlisted SELECT DISTINCT id FROM texts;

CREATE TRIGGER text_added AFTER INSERT ON texts BEGIN
    INSERT INTO unlisted VALUES (new.id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER text_deleted AFTER DELETE ON texts BEGIN
    UPDATE history SET position = NULL, revision = random() WHERE id = old.id;
    DELETE FROM unlisted WHERE id = old.id AND NOT EXISTS (SELECT 1 FROM texts WHERE id = old.id);
END;

-- The index; see segment.go.
CREATE TABLE shards (key INTEGER PRIMARY KEY, lists BLOB);

-- The positions that images have left. Their segments still tell of the old texts.
CREATE TABLE vacated (position INTEGER PRIMARY KEY);

CREATE TRIGGER image_changed AFTER UPDATE OF revision ON history WHEN old.position NOTNULL BEGIN
    INSERT INTO vacated VALUES (old.position);
END;

CREATE TRIGGER image_deleted AFTER DELETE ON history WHEN old.position NOTNULL BEGIN
    INSERT INTO vacated VALUES (old.position);
END;

PRAGMA user_version = 2;
