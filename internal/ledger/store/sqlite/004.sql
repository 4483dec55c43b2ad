-- Format 4 lets small writes put off their postings. backlog.go explains it.
CREATE TABLE backlog (place INTEGER PRIMARY KEY, num INTEGER NOT NULL, kind TEXT NOT NULL, length INTEGER NOT NULL, terms BLOB NOT NULL, weights BLOB NOT NULL);
