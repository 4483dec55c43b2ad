-- Format 2 has the same tables, but works out other rows from the same ops: which tasks are ready, who holds a claim,
-- what is in conflict, and who made a record. Every migration ends with a rebuild, which is all that this one needs.
SELECT 1;
