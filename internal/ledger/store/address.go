package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// URLVariable names the environment variable that holds a PostgreSQL server's address.
const URLVariable = "BELAY_DATABASE_URL"

// connectTimeout is short, since a hook must have time left to say that the server is down.
const connectTimeout = 3 * time.Second

// address is where a server is, and how to connect to it. Nothing that it prints holds the password.
type address struct{ config *pgxpool.Config }

// parseAddress never quotes its input, since in a malformed one any part may be the password.
func parseAddress(given string) (address, error) {
	given = strings.TrimSpace(given)
	config, err := pgxpool.ParseConfig(given)
	if err != nil || given == "" || hasUnescapedPassword(given) {
		return address{}, fault.New(fault.Invalid, "%s is not a PostgreSQL address that can be used", URLVariable).
			WithHint("Write it like postgres://USER:PASSWORD@HOST:5432/DATABASE, " +
				"with characters such as @ / ? # percent-encoded. Files that it names must exist.")
	}

	// Transactions wait for the project's lock, never for a connection.
	config.MaxConns = math.MaxInt32
	// A ping would cost a round trip, and begin tries again if a connection has gone stale.
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }

	conn := config.ConnConfig
	conn.DefaultQueryExecMode = pgx.QueryExecModeExec // which uses neither cache; see postgresSession
	conn.StatementCacheCapacity = 0
	conn.DescriptionCacheCapacity = 0
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "belay")
	conn.RuntimeParams["client_encoding"] = "UTF8"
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
	conn := a.config.ConnConfig
	return fmt.Sprintf("%s:%d/%s", conn.Host, conn.Port, cmp.Or(conn.Database, conn.User))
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
