package secret

import "strings"

// inCommand matches what announces a credential on a command line, and then its value, which need not look like one.
var inCommand = lazy(`(?i)(` +
	`[\w-]*(?:passw(?:or)?d|pwd|secret|token|key|credentials?)["']?[=:] ?` + // API_TOKEN=
	`|--[\w-]*(?:passw(?:or)?d|secret|token|key) +` + // --password
	`|\b(?:bearer|basic) +` + // an Authorization header
	`|(?:-u|--user) +["']?[^\s:]+:` + // curl -u me:
	`|\b(?:mysql\w*|mariadb\S*) (?:[^|;&]* )?-p` +
	`|\b(?:sshpass|login) (?:[^|;&]* )?-p *` +
	`|\bredis-cli (?:[^|;&]* )?-a +` +
	`|://[^\s:/@]*:` + // postgres://me:
	`)("[^"]*"|'[^']*'|[^\s"'@]+)`)

// commandKeywords spare most commands the cost of inCommand: it matches none that lacks all of them.
var commandKeywords = []string{
	"pass", "pwd", "secret", "token", "key", "credential", "bearer", "basic", "-u", "-p", "-a", "://",
}

// MaskCommand is Redact for a command line. It also masks the values of options and variables that name a credential.
func MaskCommand(command string) string {
	lower := strings.ToLower(command)
	for _, keyword := range commandKeywords {
		if strings.Contains(lower, keyword) {
			return Redact(inCommand().ReplaceAllString(command, "${1}[redacted]"))
		}
	}
	return Redact(command)
}
