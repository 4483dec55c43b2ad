-- Format 3 keeps a count of the records of each kind and status, and labels each task with its type.
CREATE TABLE tallies (kind TEXT NOT NULL, status TEXT NOT NULL, queued INTEGER NOT NULL, n INTEGER NOT NULL, PRIMARY KEY (kind, status, queued)) WITHOUT ROWID;
CREATE INDEX tasks_waiting ON records (kind, status, queue, born) WHERE kind = 'task' AND status = 'open' AND queue IS NULL;
CREATE INDEX records_by_holder ON records (holder, kind, held_until, renew_at, id) WHERE held_until IS NOT NULL;

-- The timeline has taken these over, and SQLite would parse them at each opening.
DROP TABLE IF EXISTS calls;
DROP TABLE IF EXISTS reservations;
DROP TABLE IF EXISTS told;
DROP INDEX IF EXISTS writes_by_path;
DROP INDEX IF EXISTS writes_against_leases;
