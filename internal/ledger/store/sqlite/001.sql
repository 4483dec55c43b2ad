-- Format 1. A released migration never changes; add the next file instead, for both engines.
-- Times are microseconds since 1970.

CREATE TABLE project (id TEXT NOT NULL, documents INTEGER NOT NULL DEFAULT 0, words INTEGER NOT NULL DEFAULT 0, unscrubbed BOOLEAN NOT NULL DEFAULT FALSE);

-- The truth. seq is the order of arrival here, and means nothing elsewhere.
CREATE TABLE ops (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, sort TEXT NOT NULL, line BLOB NOT NULL);
-- Ops that are kept but not applied. reason is held, newer, foreign or quarantined.
CREATE TABLE unapplied (id TEXT PRIMARY KEY, reason TEXT NOT NULL, detail TEXT NOT NULL, sort TEXT NOT NULL, line BLOB NOT NULL);
CREATE INDEX unapplied_waiting ON unapplied (detail);

-- Query tables, which can be rebuilt from ops.
CREATE TABLE records (
  num INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  status TEXT NOT NULL,       -- apart from any claim
  ref TEXT,
  author TEXT NOT NULL,
  born INTEGER NOT NULL,
  seq INTEGER NOT NULL,       -- of the last op that changed it
  priority INTEGER NOT NULL,
  queue INTEGER,              -- the priority of a task that waits for nothing
  holder TEXT,
  held_until INTEGER,
  renew_at INTEGER,
  conflicted INTEGER NOT NULL,
  expires INTEGER NOT NULL,
  provenance TEXT NOT NULL,
  title TEXT NOT NULL,
  state BLOB NOT NULL
);
CREATE INDEX records_by_ref ON records (ref) WHERE ref IS NOT NULL;
CREATE INDEX records_by_birth ON records (born, kind, status);
CREATE INDEX records_by_kind ON records (kind, born, status);
CREATE INDEX records_by_status ON records (status, kind, born);
CREATE INDEX tasks_by_urgency ON records (kind, status, priority, born) WHERE kind = 'task';
CREATE INDEX records_by_seq ON records (seq);
CREATE INDEX records_queued ON records (queue, born, held_until) WHERE queue IS NOT NULL;
CREATE INDEX records_held ON records (kind, held_until, holder, renew_at, title, id) WHERE held_until IS NOT NULL; -- all that a scan of leases reads
CREATE INDEX records_conflicted ON records (conflicted) WHERE conflicted = 1;

CREATE TABLE history (num INTEGER NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (num, seq)) WITHOUT ROWID;
CREATE TABLE links (src TEXT NOT NULL, type TEXT NOT NULL, dst TEXT NOT NULL, PRIMARY KEY (src, type, dst)) WITHOUT ROWID;
CREATE INDEX links_back ON links (dst, type);
CREATE TABLE labels (name TEXT NOT NULL, value TEXT NOT NULL, num INTEGER NOT NULL, PRIMARY KEY (name, value, num)) WITHOUT ROWID;
CREATE TABLE postings (term TEXT NOT NULL, kind TEXT NOT NULL, start INTEGER NOT NULL, list BLOB NOT NULL, PRIMARY KEY (term, kind, start)) WITHOUT ROWID;
CREATE TABLE kin (project TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE erased (op TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (op, body)) WITHOUT ROWID;

-- Local tables, which no op describes. A worktree is named with its clone.
-- A remote's commit tip holds every shared op up to seq, apart from the unsent ones.
CREATE TABLE remotes (name TEXT PRIMARY KEY, tip TEXT NOT NULL, seq INTEGER NOT NULL, tainted BOOLEAN NOT NULL) WITHOUT ROWID;
CREATE TABLE unsent (remote TEXT NOT NULL, op TEXT NOT NULL, PRIMARY KEY (remote, op)) WITHOUT ROWID;
CREATE TABLE receipts (num INTEGER PRIMARY KEY, at INTEGER NOT NULL, receipt TEXT NOT NULL);
CREATE TABLE vectors (model TEXT NOT NULL, num INTEGER NOT NULL, seq INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (model, num));
CREATE TABLE requests (id TEXT PRIMARY KEY) WITHOUT ROWID;
-- seen_at is 0 once an agent has left, and heard_at unless it has hooks.
CREATE TABLE agents (id TEXT PRIMARY KEY, name TEXT NOT NULL, person BOOLEAN NOT NULL, harness TEXT NOT NULL, model TEXT NOT NULL, worktree TEXT NOT NULL, parent TEXT NOT NULL, seen_at INTEGER NOT NULL, heard_at INTEGER NOT NULL, notice TEXT NOT NULL DEFAULT '') WITHOUT ROWID;
CREATE TABLE seen (agent TEXT NOT NULL, worktree TEXT NOT NULL, path TEXT NOT NULL, sha256 TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (agent, worktree, path)) WITHOUT ROWID;
CREATE TABLE last_claims (agent TEXT PRIMARY KEY, task TEXT NOT NULL) WITHOUT ROWID;

-- Local tables that hooks fill.
CREATE TABLE aliases (key TEXT PRIMARY KEY, session TEXT NOT NULL, dir TEXT NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE calls (agent TEXT NOT NULL, worktree TEXT NOT NULL, id TEXT NOT NULL, at INTEGER NOT NULL, running BOOLEAN NOT NULL, state BLOB NOT NULL, PRIMARY KEY (agent, worktree, id)) WITHOUT ROWID;
CREATE TABLE reservations (worktree TEXT NOT NULL, path TEXT NOT NULL, agent TEXT NOT NULL, name TEXT NOT NULL, until INTEGER NOT NULL, PRIMARY KEY (worktree, path)) WITHOUT ROWID;
CREATE TABLE told (agent TEXT NOT NULL, what TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (agent, what)) WITHOUT ROWID;
CREATE TABLE writes (num INTEGER PRIMARY KEY, worktree TEXT NOT NULL, path TEXT NOT NULL, agent TEXT NOT NULL, name TEXT NOT NULL, was TEXT NOT NULL, became TEXT NOT NULL, at INTEGER NOT NULL, lessee TEXT NOT NULL, refused BOOLEAN NOT NULL);
CREATE INDEX writes_by_path ON writes (worktree, path);
CREATE INDEX writes_against_leases ON writes (num) WHERE lessee <> '';
