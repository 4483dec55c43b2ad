-- Format 4 lets small writes put off their postings. backlog.go explains it.
CREATE TABLE backlog (place BIGINT PRIMARY KEY, num BIGINT NOT NULL, kind TEXT COLLATE "C" NOT NULL, length BIGINT NOT NULL, terms BYTEA NOT NULL, weights BYTEA NOT NULL);
ALTER TABLE backlog ALTER terms SET STATISTICS 0, ALTER weights SET STATISTICS 0;
