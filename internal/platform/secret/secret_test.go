package secret_test

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/secret"
)

// The samples are put together here so that no scanner takes this file for a leak.
const noise = "x7Kq2mZp9Lw4Rt8Vb3Nc6Hd1Fg5Js0YaEu2Io7Xk4"

func TestCredentialsAreFoundAndRedacted(t *testing.T) {
	tests := []struct{ kind, before, value, after string }{
		{kind: "AWS access key", before: "the key is ", value: "AKIA" + strings.ToUpper(noise[:16])},
		{kind: "GitHub token", before: "token ", value: "ghp_" + noise[:36]},
		{kind: "GitLab token", before: "lab ", value: "glpat-" + noise[:20]},
		{kind: "model API key", before: "model ", value: "sk-ant-" + noise},
		{kind: "Google API key", before: "maps ", value: "AIza" + noise[:35]},
		{kind: "bearer token", before: "Authorization: Bearer ", value: noise},
		{kind: "password or key", before: "db_password = ", value: noise[:14]},
		{kind: "password in a URL", before: "postgres://app:", value: noise[:12], after: "@db/app"},
		{kind: "private key", value: "-----BEGIN " + "PRIVATE KEY-----\n" + noise},
		{kind: "npm token", before: "token = ", value: "npm_" + noise[:36]}, // two rules match it
	}
	for _, tt := range tests {
		t.Run(tt.kind, func(t *testing.T) {
			before := "first line, with İ and a token\n" + tt.before
			after := tt.after + ";\n.\n"
			text := before + tt.value + after

			found := secret.Find(text)
			if len(found) != 1 || found[0].Line != 2 {
				t.Errorf("found %v, want one on line 2", found)
			}

			want := before + "[redacted " + tt.kind + "]" + after
			if got := secret.Redact(text); got != want {
				t.Errorf("redacted to %q, want %q", got, want)
			}
		})
	}
}

func TestTalkAboutCredentialsIsNone(t *testing.T) {
	texts := []string{
		"The token is refreshed every hour; the password lives in the vault.",
		"password = os.Getenv(\"DB_PASSWORD\")",
		"api_key: YOUR_API_KEY_HERE",
		"token = requestContextToken",
		"postgres://user:password@localhost/db",
		"Fixed in 3f786850e387550fdab836ed7e6dc881de23001b, see task-management-and-scheduling-subsystem",
		"Keys start with -----BEGIN PRIVATE KEY----- and must not be committed.",
	}
	for _, text := range texts {
		if found := secret.Find(text); len(found) > 0 {
			t.Errorf("%q: found %v", text, found)
		}
	}
}
