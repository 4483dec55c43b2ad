package secret_test

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/secret"
)

// The samples are put together here so that no scanner takes this file for a leak.
const noise = "x7Kq2mZp9Lw4Rt8Vb3Nc6Hd1Fg5Js0YaEu2Io7Xk4"

func TestCredentialsAreFoundAndRedacted(t *testing.T) {
	for before, value := range map[string]string{
		"the key is ":            "AKIA" + strings.ToUpper(noise[:16]),
		"token ":                 "ghp_" + noise[:36],
		"lab ":                   "glpat-" + noise[:20],
		"model ":                 "sk-ant-" + noise,
		"maps ":                  "AIza" + noise[:35],
		"Authorization: Bearer ": noise,
		"db_password = ":         noise[:14],
		"postgres://app:":        noise[:12] + "@db/app",
		"":                       "-----BEGIN " + "PRIVATE KEY-----\n" + noise,
	} {
		text := "first line, with İ and a token\n" + before + value + "\n.\n"
		if found := secret.Find(text); len(found) != 1 || found[0].Line != 2 {
			t.Errorf("%q: found %v", text, found)
		}
		if redacted := secret.Redact(text); strings.Contains(strings.ToLower(redacted), strings.ToLower(noise[:10])) || !strings.HasPrefix(redacted, "first line") {
			t.Errorf("redacted to %q", redacted)
		}
	}
}

func TestTalkAboutCredentialsIsNone(t *testing.T) {
	for _, text := range []string{
		"The token is refreshed every hour; the password lives in the vault.",
		"password = os.Getenv(\"DB_PASSWORD\")",
		"api_key: YOUR_API_KEY_HERE",
		"token = requestContextToken",
		"postgres://user:password@localhost/db",
		"Fixed in 3f786850e387550fdab836ed7e6dc881de23001b, see task-management-and-scheduling-subsystem",
		"Keys start with -----BEGIN PRIVATE KEY----- and must not be committed.",
	} {
		if found := secret.Find(text); len(found) > 0 {
			t.Errorf("%q: found %v", text, found)
		}
	}
}
