-- Format 1, as in sqlite/001.sql, which explains the tables. Text sorts by its bytes.

CREATE TABLE format (number BIGINT NOT NULL);
INSERT INTO format VALUES (0);

CREATE TABLE project (id TEXT COLLATE "C" NOT NULL, documents BIGINT NOT NULL DEFAULT 0, words BIGINT NOT NULL DEFAULT 0, unscrubbed BOOLEAN NOT NULL DEFAULT FALSE);
CREATE TABLE ops (seq BIGINT PRIMARY KEY, id TEXT COLLATE "C" NOT NULL UNIQUE, sort TEXT COLLATE "C" NOT NULL, line BYTEA NOT NULL);
CREATE TABLE unapplied (id TEXT COLLATE "C" PRIMARY KEY, reason TEXT COLLATE "C" NOT NULL, detail TEXT COLLATE "C" NOT NULL, sort TEXT COLLATE "C" NOT NULL, line BYTEA NOT NULL);
CREATE INDEX unapplied_waiting ON unapplied (detail);
CREATE TABLE records (
  num BIGINT PRIMARY KEY,
  id TEXT COLLATE "C" NOT NULL UNIQUE,
  kind TEXT COLLATE "C" NOT NULL,
  status TEXT COLLATE "C" NOT NULL,
  ref TEXT COLLATE "C",
  author TEXT COLLATE "C" NOT NULL,
  born BIGINT NOT NULL,
  seq BIGINT NOT NULL,
  priority BIGINT NOT NULL,
  queue BIGINT,
  holder TEXT COLLATE "C",
  held_until BIGINT,
  renew_at BIGINT,
  conflicted BIGINT NOT NULL,
  expires BIGINT NOT NULL,
  provenance TEXT COLLATE "C" NOT NULL,
  title TEXT COLLATE "C" NOT NULL,
  state BYTEA NOT NULL
);
CREATE INDEX records_by_ref ON records (ref) WHERE ref IS NOT NULL;
CREATE INDEX records_by_birth ON records (born, kind, status);
CREATE INDEX records_by_kind ON records (kind, born, status);
CREATE INDEX records_by_status ON records (status, kind, born);
CREATE INDEX tasks_by_urgency ON records (priority, born, status) WHERE kind = 'task';
CREATE INDEX records_by_seq ON records (seq, num);
CREATE INDEX records_queued ON records (queue, born, held_until) WHERE queue IS NOT NULL;
CREATE INDEX records_held ON records (kind, held_until, holder, renew_at) WHERE held_until IS NOT NULL;
CREATE INDEX records_conflicted ON records (conflicted) WHERE conflicted = 1;

CREATE TABLE history (num BIGINT NOT NULL, seq BIGINT NOT NULL, PRIMARY KEY (num, seq));
CREATE TABLE links (src TEXT COLLATE "C" NOT NULL, type TEXT COLLATE "C" NOT NULL, dst TEXT COLLATE "C" NOT NULL, PRIMARY KEY (src, type, dst));
CREATE INDEX links_back ON links (dst, type);
CREATE TABLE labels (name TEXT COLLATE "C" NOT NULL, value TEXT COLLATE "C" NOT NULL, num BIGINT NOT NULL, PRIMARY KEY (name, value, num));
CREATE TABLE postings (term TEXT COLLATE "C" NOT NULL, kind TEXT COLLATE "C" NOT NULL, start BIGINT NOT NULL, list BYTEA NOT NULL, PRIMARY KEY (term, kind, start));
CREATE TABLE kin (project TEXT COLLATE "C" PRIMARY KEY);
CREATE TABLE erased (op TEXT COLLATE "C" NOT NULL, body TEXT COLLATE "C" NOT NULL, PRIMARY KEY (op, body));
CREATE TABLE remotes (name TEXT COLLATE "C" PRIMARY KEY, tip TEXT COLLATE "C" NOT NULL, seq BIGINT NOT NULL, tainted BOOLEAN NOT NULL);
CREATE TABLE unsent (remote TEXT COLLATE "C" NOT NULL, op TEXT COLLATE "C" NOT NULL, PRIMARY KEY (remote, op));
CREATE TABLE receipts (num BIGINT PRIMARY KEY, at BIGINT NOT NULL, receipt TEXT COLLATE "C" NOT NULL);
CREATE TABLE vectors (model TEXT COLLATE "C" NOT NULL, num BIGINT NOT NULL, seq BIGINT NOT NULL, data BYTEA NOT NULL, PRIMARY KEY (model, num));
CREATE TABLE requests (id TEXT COLLATE "C" PRIMARY KEY);
CREATE TABLE agents (id TEXT COLLATE "C" PRIMARY KEY, name TEXT COLLATE "C" NOT NULL, person BOOLEAN NOT NULL, harness TEXT COLLATE "C" NOT NULL, model TEXT COLLATE "C" NOT NULL, worktree TEXT COLLATE "C" NOT NULL, parent TEXT COLLATE "C" NOT NULL, seen_at BIGINT NOT NULL, heard_at BIGINT NOT NULL, notice TEXT COLLATE "C" NOT NULL DEFAULT '');
CREATE TABLE seen (agent TEXT COLLATE "C" NOT NULL, worktree TEXT COLLATE "C" NOT NULL, path TEXT COLLATE "C" NOT NULL, sha256 TEXT COLLATE "C" NOT NULL, at BIGINT NOT NULL, PRIMARY KEY (agent, worktree, path));
CREATE TABLE last_claims (agent TEXT COLLATE "C" PRIMARY KEY, task TEXT COLLATE "C" NOT NULL);
CREATE TABLE aliases (key TEXT COLLATE "C" PRIMARY KEY, session TEXT COLLATE "C" NOT NULL, dir TEXT COLLATE "C" NOT NULL, at BIGINT NOT NULL);
CREATE TABLE calls (agent TEXT COLLATE "C" NOT NULL, worktree TEXT COLLATE "C" NOT NULL, id TEXT COLLATE "C" NOT NULL, at BIGINT NOT NULL, running BOOLEAN NOT NULL, state BYTEA NOT NULL, PRIMARY KEY (agent, worktree, id));
CREATE TABLE reservations (worktree TEXT COLLATE "C" NOT NULL, path TEXT COLLATE "C" NOT NULL, agent TEXT COLLATE "C" NOT NULL, name TEXT COLLATE "C" NOT NULL, until BIGINT NOT NULL, PRIMARY KEY (worktree, path));
CREATE TABLE told (agent TEXT COLLATE "C" NOT NULL, what TEXT COLLATE "C" NOT NULL, at BIGINT NOT NULL, PRIMARY KEY (agent, what));
CREATE TABLE writes (num BIGINT PRIMARY KEY, worktree TEXT COLLATE "C" NOT NULL, path TEXT COLLATE "C" NOT NULL, agent TEXT COLLATE "C" NOT NULL, name TEXT COLLATE "C" NOT NULL, was TEXT COLLATE "C" NOT NULL, became TEXT COLLATE "C" NOT NULL, at BIGINT NOT NULL, lessee TEXT COLLATE "C" NOT NULL, refused BOOLEAN NOT NULL);
CREATE INDEX writes_by_path ON writes (worktree, path, num);
CREATE INDEX writes_against_leases ON writes (num) WHERE lessee <> '';

-- The planner's statistics would keep samples of text that a purge cannot reach.
ALTER TABLE ops ALTER line SET STATISTICS 0;
ALTER TABLE unapplied ALTER line SET STATISTICS 0;
ALTER TABLE records ALTER ref SET STATISTICS 0, ALTER author SET STATISTICS 0, ALTER title SET STATISTICS 0, ALTER state SET STATISTICS 0;
ALTER TABLE labels ALTER value SET STATISTICS 0;
ALTER TABLE postings ALTER term SET STATISTICS 0;
ALTER TABLE receipts ALTER receipt SET STATISTICS 0;

-- Without pgvector, or the right to add it, Belay compares vectors itself.
DO $$ BEGIN
  BEGIN
    CREATE EXTENSION IF NOT EXISTS vector SCHEMA public;
  EXCEPTION WHEN OTHERS THEN NULL;
  END;
  EXECUTE (SELECT COALESCE(MAX(format('ALTER TABLE vectors ADD native %s.vector', CAST(extnamespace AS regnamespace))), 'SELECT') FROM pg_extension WHERE extname = 'vector');
END $$;
