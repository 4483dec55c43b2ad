package memory

import (
	"testing"

	"github.com/belay-dev/belay/internal/ledger/record"
)

func TestTextsAreComparedByWhatTheyClaim(t *testing.T) {
	const same, near, contrary, apart = "the same", "a near repeat", "contrary", "apart"
	for _, c := range []struct{ a, b, want string }{
		{"Use Postgres for the ledger", "we use postgres for ledger.", same},
		{"Run the migrations before deploying", "Always run migrations before deploying", near},
		{"Use Postgres for the ledger", "Do not use Postgres for the ledger", contrary},
		{"Use Postgres for the ledger", "Don’t use Postgres for the ledger", contrary},
		{"Use Postgres for the ledger", "Use MySQL for the ledger", contrary},
		{"port 8080", "port 9090", contrary},
		{"Retry if count > 5", "Retry if count < 5", contrary},
		{"Pass -f to the tool", "Pass -F to the tool", contrary},
		{"使用数据库", "不使用数据库", contrary},
		{"Caches are cleared on deploy.", "The cache is cleared on deploy. It takes a minute.", near},
		{"Turn the flag on in production", "Turn the flag off in production", contrary},
		{"The import did finish", "The import didn't finish", contrary},
		{"Deleting artifacts is safe", "Deleting artifacts is rarely safe", contrary},
		{"Copy the data to staging", "Copy the data from staging", contrary},
		{"You may rebase branches", "You must rebase branches", contrary},
		{"Log tokens, print passwords", "Never log tokens, do not print passwords", contrary},
		{"Call getUser to load", "Call GetUser to load", contrary},
		{"Set no_proxy in CI", "Set NO_PROXY in CI", contrary},
		{"Use tabs, not spaces", "Do not use tabs, use spaces", apart},
		{"The pool holds connections open", "The pool holds two connections open", apart},
		{"Always just", "Always just wait", apart},
		{"Deploy to cluster", "Deploy to cluster A", apart},
		{"Run lint before tests", "Run tests before lint", apart},
		{"The cache is warmed at start", "The cache is warmed at start by Redis", apart},
		{"Use Postgres for the ledger", "Never log request bodies", apart},
	} {
		got := apart
		switch {
		case record.Gist(c.a, "") == record.Gist(c.b, ""):
			got = same
		case mayContradict(c.a, "", c.b, ""):
			got = contrary
		case parseStatement(c.a).isRepeatedBy(parseStatement(c.b)):
			got = near
		}
		if got != c.want {
			t.Errorf("%q and %q are %s, not %s", c.a, c.b, got, c.want)
		}
	}
}

func TestNotesWithOneTitleAreComparedByTheirBodies(t *testing.T) {
	const title = "The ledger's database"
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"It listens on port 5432", "It listens on port 6543", true},
		{"It is backed up nightly", "It is not backed up nightly", true},
		{"It is backed up nightly", "It is backed up nightly", false},
		{"It is backed up nightly", "Migrations run from the deploy script", false},
	} {
		if got := mayContradict(title, c.a, title, c.b); got != c.want {
			t.Errorf("%q may contradict %q: %v, want %v", c.a, c.b, got, c.want)
		}
	}
}

func FuzzStatement(f *testing.F) {
	f.Add("Use Postgres for the ledger", "Don’t use `pg_dump -F`. 不使用")
	f.Add("", "! . ` -")

	f.Fuzz(func(t *testing.T, a, b string) {
		if mayContradict(a, b, a, b) {
			t.Errorf("the note %q, %q contradicts itself", a, b)
		}
		if Negates(a) != Negates(b) && parseStatement(a).isRepeatedBy(parseStatement(b)) {
			t.Errorf("%q repeats %q, although only one has a negation", b, a)
		}
	})
}
