package secret

import (
	"strings"
)

// A command line says where a credential stands, so its value need not look like one.
var inCommand = lazy(`(?i)([\w-]*(?:passw(?:or)?d|pwd|secret|token|key|credentials?)["']?[=:] ?` +
	`|--[\w-]*(?:passw(?:or)?d|secret|token|key) +` +
	`|\b(?:bearer|basic) +` +
	`|(?:-u|--user) +["']?[^\s:]+:` +
	`|\b(?:mysql\w*|mariadb\S*) (?:[^|;&]* )?-p|\b(?:sshpass|login) (?:[^|;&]* )?-p *|\bredis-cli (?:[^|;&]* )?-a +` +
	`|://[^\s:/@]*:)` +
	`("[^"]*"|'[^']*'|[^\s"'@]+)`)

// MaskCommand is Redact for a command line. It also masks the values of options and variables that name a credential.
func MaskCommand(command string) string {
	lower := strings.ToLower(command)
	for _, sign := range []string{"pass", "pwd", "secret", "token", "key", "credential", "bearer", "basic", "-u", "-p", "-a", "://"} {
		if strings.Contains(lower, sign) {
			return Redact(inCommand().ReplaceAllString(command, "${1}[redacted]"))
		}
	}
	return Redact(command)
}
