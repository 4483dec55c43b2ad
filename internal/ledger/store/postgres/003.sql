-- Format 3 keeps a count of the records of each kind and status, and labels each task with its type.
CREATE TABLE tallies (kind TEXT COLLATE "C" NOT NULL, status TEXT COLLATE "C" NOT NULL, queued BIGINT NOT NULL, n BIGINT NOT NULL, PRIMARY KEY (kind, status, queued));
CREATE INDEX tasks_waiting ON records (born) WHERE kind = 'task' AND status = 'open' AND queue IS NULL;
CREATE INDEX records_by_holder ON records (holder, kind, held_until, renew_at, id) WHERE held_until IS NOT NULL;

-- The timeline has taken these over, and SQLite would parse them at each opening.
DROP TABLE IF EXISTS calls;
DROP TABLE IF EXISTS reservations;
DROP TABLE IF EXISTS told;
DROP INDEX IF EXISTS writes_by_path;
DROP INDEX IF EXISTS writes_against_leases;

-- Pages order by num among those that were born at once, as many of an import are. SQLite has it in every index.
DROP INDEX records_by_kind, records_by_status;
CREATE INDEX records_by_kind ON records (kind, born, num, status);
CREATE INDEX records_by_status ON records (status, kind, born, num);
CREATE INDEX records_expiring ON records (expires) WHERE expires < 9223372036854775807;

CREATE TABLE tagged (tag TEXT COLLATE "C" NOT NULL, of_kind TEXT COLLATE "C" NOT NULL, of_status TEXT COLLATE "C" NOT NULL, of_priority BIGINT NOT NULL, of_born BIGINT NOT NULL, num BIGINT NOT NULL, PRIMARY KEY (tag, of_kind, of_status, of_priority, of_born, num));
CREATE TABLE tag_tallies (tag TEXT COLLATE "C" NOT NULL, kind TEXT COLLATE "C" NOT NULL, status TEXT COLLATE "C" NOT NULL, priority BIGINT NOT NULL, n BIGINT NOT NULL, PRIMARY KEY (tag, kind, status, priority));

CREATE TABLE summaries (seq BIGINT PRIMARY KEY, at BIGINT NOT NULL, action TEXT COLLATE "C" NOT NULL, author TEXT COLLATE "C" NOT NULL, overrides BIGINT NOT NULL, moves BIGINT NOT NULL);
CREATE INDEX summaries_by_time ON summaries (at, seq);
CREATE INDEX summaries_by_action ON summaries (action, seq);
CREATE INDEX summaries_by_author ON summaries (author, seq);
CREATE INDEX summaries_of_overrides ON summaries (seq) WHERE overrides = 1;
CREATE INDEX summaries_of_moves ON summaries (seq) WHERE moves = 1;

ALTER TABLE tagged ALTER tag SET STATISTICS 0;
ALTER TABLE tag_tallies ALTER tag SET STATISTICS 0;
ALTER TABLE summaries ALTER author SET STATISTICS 0;
