package config

// guide is the body of a new file. It shows the tables as comments, so that appending one never defines it twice.
const guide = `
# How long a lease on a path, and a claim on a task, last unless their holder's calls renew them.
# [lease]
# ttl = "10m"
# claim_ttl = "30m"

# Manifests let "belay verify" account for a branch in CI.
# [gate]
# commit_manifests = true
# allow_secrets = ["testdata/**"]
# keep = "30d"

# The timeline copies uncommitted work, and ignored files such as .env that no build makes again.
# [timeline]
# budget_mib = 1024
# local = ["config/keys.json"]

# Once "belay sync" has published the log, sessions can sync as they start and end.
# [sync]
# hooks = true

# With this, a note waits until a person promotes it.
# [memory]
# auto_promote = false

# With this, an agent's work is reviewed by a person or by another vendor's model.
# [review]
# other_vendor = true

# [dispatch]
# parallel = 3
# timeout = "30m"

# This runs once in each new worktree, after "belay trust".
# [worktree]
# setup = ["npm", "ci"]

# [verify]
# exempt = ["**/*.lock", "**/go.sum"]

# Every change must pass each check. "belay schema config" lists the kinds.
# [[check]]
# id = "migration-with-schema"
# kind = "companion"
# when = "db/schema.sql"
# expect = "db/migrations/*.sql"
`
