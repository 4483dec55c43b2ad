package github

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

const publicHost = "github.com"

// Address says where a repository is.
type Address struct {
	Name string // OWNER/NAME
	base *url.URL
}

// Named returns the address of OWNER/NAME, or of a repository's URL. baseURL may be empty.
func Named(name, baseURL string) (Address, error) {
	if strings.Contains(name, "://") {
		return OfRemote(name, baseURL)
	}
	if !isRepositoryName(name) {
		return Address{}, fault.New(fault.Invalid, "%s is not a repository's OWNER/NAME", schema.Quote(name))
	}

	host := cmp.Or(os.Getenv("GH_HOST"), publicHost)
	base, err := parseBase(cmp.Or(baseURL, os.Getenv("GITHUB_API_URL"), "https://"+host))
	return Address{Name: name, base: base}, err
}

// OfRemote returns the address of the repository at a git remote's URL. baseURL may be empty.
func OfRemote(remote, baseURL string) (Address, error) {
	site, path := splitRemote(remote)
	parts := strings.Split(strings.TrimSuffix(strings.Trim(path, "/"), ".git"), "/")
	name := strings.Join(parts[max(0, len(parts)-2):], "/")
	baseURL = cmp.Or(baseURL, os.Getenv("GITHUB_API_URL"), site)
	if baseURL == "" || !isRepositoryName(name) { // the URL may hold a password, so it is not shown
		return Address{}, fault.New(fault.Invalid, "the repository's URL does not name a host and an OWNER/NAME")
	}

	base, err := parseBase(baseURL)
	return Address{Name: name, base: base}, err
}

// splitRemote returns the web site and the path of a remote. A folder has no site.
func splitRemote(remote string) (site, path string) {
	host, path, hasColon := strings.Cut(remote, ":")
	if hasColon && !strings.HasPrefix(path, "//") && !strings.Contains(host, "/") { // like git@host:owner/name
		remote = "ssh://" + host + "/" + path
	}

	u, err := url.Parse(remote)
	switch {
	case err != nil:
		return "", ""
	case u.Host == "":
		return "", u.Path
	case u.Scheme == "http" || u.Scheme == "https":
		return u.Scheme + "://" + u.Host, u.Path
	default:
		return "https://" + u.Hostname(), u.Path
	}
}

func isRepositoryName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789-_."
	isUnfit := func(part string) bool {
		return strings.Trim(part, ".") == "" || strings.Trim(strings.ToLower(part), letters) != ""
	}
	parts := strings.Split(name, "/")
	return len(parts) == 2 && !slices.ContainsFunc(parts, isUnfit)
}

func parseBase(baseURL string) (*url.URL, error) {
	u, err := url.Parse(baseURL)
	isWeb := err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http")
	if !isWeb || u.User != nil || u.RawQuery != "" {
		return nil, fault.New(fault.Invalid, "the base URL must be like https://git.example.com, without a password")
	}

	isLoopback := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	if u.Scheme == "http" && !isLoopback {
		return nil, fault.New(fault.Invalid, "%s would be called without encryption", u.Host).
			WithHint("Give its https address as the base URL.")
	}
	return u, nil
}

// host is the name under which gh knows the site.
func (a Address) host() string { return auth.NormalizeHostname(a.base.Host) }

// apiRoots lists where the site may have its API: GitHub Enterprise's place, and Gitea's.
func (a Address) apiRoots() []string {
	if !auth.IsEnterprise(a.host()) {
		return []string{"https://api." + a.host() + "/"}
	}

	root := strings.TrimSuffix(a.base.String(), "/")
	if strings.Contains(a.base.Path, "/api/") {
		return []string{root + "/"}
	}
	return []string{root + "/api/v3/", root + "/api/v1/", root + "/"}
}

// token returns the user's token for the site, or "". GH_TOKEN is github.com's, unless the same environment names
// another site. So neither an argument nor a remote can lead it elsewhere.
func (a Address) token() string {
	ownHost := os.Getenv("GH_HOST")
	if u, err := url.Parse(os.Getenv("GITHUB_API_URL")); err == nil && u.Host != "" {
		ownHost = u.Host
	}
	isOwn := auth.NormalizeHostname(ownHost) == a.host()

	token, _ := auth.TokenForHost(a.host())
	if token == "" && isOwn {
		token = cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN"))
	}
	return strings.TrimSpace(token)
}

func (a Address) loginHint() string {
	if !auth.IsEnterprise(a.host()) {
		return "A person can log in with `gh auth login`, or set GH_TOKEN."
	}
	return "A person can set GH_ENTERPRISE_TOKEN to a token of " + a.host() + ", or log in there with gh. " +
		"GH_TOKEN goes there only if GH_HOST or GITHUB_API_URL names that host."
}
