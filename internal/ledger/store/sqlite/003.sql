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

CREATE INDEX records_expiring ON records (expires) WHERE expires < 9223372036854775807;

-- tags.go explains these two. The names in tagged differ from those in records, so that a join needs no prefixes.
CREATE TABLE tagged (tag TEXT NOT NULL, of_kind TEXT NOT NULL, of_status TEXT NOT NULL, of_priority INTEGER NOT NULL, of_born INTEGER NOT NULL, num INTEGER NOT NULL, PRIMARY KEY (tag, of_kind, of_status, of_priority, of_born, num)) WITHOUT ROWID;
CREATE TABLE tag_tallies (tag TEXT NOT NULL, kind TEXT NOT NULL, status TEXT NOT NULL, priority INTEGER NOT NULL, n INTEGER NOT NULL, PRIMARY KEY (tag, kind, status, priority)) WITHOUT ROWID;

-- summaries.go explains this one.
CREATE TABLE summaries (seq INTEGER PRIMARY KEY, at INTEGER NOT NULL, action TEXT NOT NULL, author TEXT NOT NULL, overrides INTEGER NOT NULL, moves INTEGER NOT NULL);
CREATE INDEX summaries_by_time ON summaries (at);
CREATE INDEX summaries_by_action ON summaries (action);
CREATE INDEX summaries_by_author ON summaries (author);
CREATE INDEX summaries_of_overrides ON summaries (overrides) WHERE overrides = 1;
CREATE INDEX summaries_of_moves ON summaries (moves) WHERE moves = 1;
