package secret

import "testing"

func TestMaskCommand(t *testing.T) {
	tests := map[string]string{
		"mysql -uroot -pplum shop":                   "mysql -uroot -p[redacted] shop",
		"sshpass -p plum ssh there":                  "sshpass -p [redacted] ssh there",
		"redis-cli -h there -a plum":                 "redis-cli -h there -a [redacted]",
		"mkdir -p src":                               "mkdir -p src",
		"go test ./...":                              "go test ./...",
		"git push -u origin main":                    "git push -u origin main",
		"grep -r token src":                          "grep -r token src",
		"API_TOKEN=plum ./deploy":                    "API_TOKEN=[redacted] ./deploy",
		`PGPASSWORD="two words" psql`:                "PGPASSWORD=[redacted] psql",
		"login --password plum --user me":            "login --password [redacted] --user me",
		"curl -u me:plum localhost":                  "curl -u me:[redacted] localhost",
		`curl -H "Authorization: Bearer plum" there`: `curl -H "Authorization: Bearer [redacted]" there`,
		"psql postgres://me:plum@localhost/db":       "psql postgres://me:[redacted]@localhost/db",
	}
	for command, want := range tests {
		if got := MaskCommand(command); got != want {
			t.Errorf("%s is masked as %s, want %s", command, got, want)
		}
	}
}
