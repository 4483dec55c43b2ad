package store

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// URLVariable names the environment variable that holds a PostgreSQL server's address.
const URLVariable = "BELAY_DATABASE_URL"

// connectTimeout is short, since a hook must have time left to say that the server is down.
const connectTimeout = 3 * time.Second

// address is where a server is, and how to connect to it. Nothing that it prints holds the password.
type address struct{ config *pgconn.Config }

// parseAddress never quotes its input, since in a malformed one any part may be the password.
func parseAddress(given string) (address, error) {
	given = strings.TrimSpace(given)
	config, err := pgconn.ParseConfig(given)
	if err != nil || given == "" || hasUnescapedPassword(given) {
		return address{}, fault.New(fault.Invalid, "%s is not a PostgreSQL address that can be used", URLVariable).
			WithHint("Write it like postgres://USER:PASSWORD@HOST:5432/DATABASE, " +
				"with characters such as @ / ? # percent-encoded. Files that it names must exist.")
	}

	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "belay")
	config.RuntimeParams["client_encoding"] = "UTF8"
	return address{config: config}, nil
}

// hasUnescapedPassword reports whether a URL has an @ after the end of its host. A part of the password would then be
// taken for the host or the database, and be shown in messages.
func hasUnescapedPassword(given string) bool {
	_, rest, isURL := strings.Cut(given, "://")
	endOfHost := strings.IndexAny(rest, "/?#")
	return isURL && endOfHost >= 0 && strings.Contains(rest[endOfHost:], "@")
}

func (a address) String() string {
	c := a.config
	return fmt.Sprintf("%s:%d/%s", c.Host, c.Port, cmp.Or(c.Database, c.User))
}

// withoutPassword returns a valid address as it can be kept on disk. It is a URL, or a list of keyword=value.
func withoutPassword(given string) string {
	given = strings.TrimSpace(given)
	if !strings.Contains(given, "://") {
		password := regexp.MustCompile(`\b(ssl)?password\s*=\s*('(\\.|[^'])*'|(\\.|\S)*)`)
		return password.ReplaceAllString(given, "")
	}

	u, err := url.Parse(given)
	if err != nil {
		return ""
	}
	if u.User != nil {
		u.User = url.User(u.User.Username())
	}

	query := u.Query()
	query.Del("password")
	query.Del("sslpassword")
	u.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	return u.String()
}
