package database

import (
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/rowdiff/rowdiff/connectors/storage/remote"
	"github.com/rowdiff/rowdiff/stream"
)

// URI is a connection string, parsed.
type URI struct {
	// Scheme is in lower case.
	Scheme string
	// URL has the password in it. It is nil for SQLite.
	URL *url.URL
	// Path is the file of a SQLite database.
	Path string
	// Name has the password masked, and no query.
	Name string
	// Secrets are the password, and the values of the parameters that are named like credentials.
	Secrets []string
}

var credential = regexp.MustCompile(`(?i)pass|pwd|secret|token|key|credential|auth`)

// ParseURI reads a connection string, and puts in the password if there is one. The error
// is a *stream.ConfigError that quotes nothing. Its cause completes a sentence that starts with the setting.
func ParseURI(text, password string) (*URI, error) {
	u := &URI{Scheme: remote.Scheme(text)}
	switch u.Scheme {
	case "":
		return nil, &stream.ConfigError{Cause: "is not a connection string", Fix: "write it as in postgresql://user@host/database"}
	case "sqlite":
		u.Path, _, _ = strings.Cut(text[len("sqlite://"):], "?")
		u.Name = "sqlite://" + u.Path
		if decoded, err := url.PathUnescape(u.Path); err == nil {
			u.Path = decoded
		}
		switch {
		case u.Path == "":
			return nil, &stream.ConfigError{Cause: "names no file", Fix: "write it as in sqlite:///srv/data/legacy.db"}
		case password != "":
			return nil, &stream.ConfigError{Cause: "is a SQLite file, which takes no password", Fix: "remove password"}
		}
		return u, nil
	}
	var err error
	u.URL, err = parseWithInstance(text)
	// A bare / ? or # in a password ends the host early, and leaves the @ in what follows.
	if err != nil || strings.Contains(u.URL.EscapedPath(), "@") || strings.Contains(text, "#") || atInName(u.URL.RawQuery) {
		return nil, &stream.ConfigError{Cause: "is not a valid URI", Fix: "percent-encode the password in it, or move that to the password setting"}
	}
	if parameter.MatchString(u.URL.Host + u.URL.Path) {
		return nil, &stream.ConfigError{Cause: "has a parameter that does not come after a ?", Fix: "write it as in postgresql://user@host/database?sslmode=require"}
	}
	own, written := u.URL.User.Password()
	switch {
	case password == "":
		password = own
	case written:
		return nil, &stream.ConfigError{Cause: "has a password, and the password setting is set too", Fix: "keep one of them"}
	case u.URL.User.Username() == "":
		return nil, &stream.ConfigError{Cause: "has no user name, which the password setting needs", Fix: "write it as in postgresql://user@host/database"}
	default:
		u.URL.User = url.UserPassword(u.URL.User.Username(), password)
	}
	u.Secrets = append(u.Secrets, password)
	for name, values := range u.URL.Query() {
		if credential.MatchString(name) {
			u.Secrets = append(u.Secrets, values...)
		}
	}
	if u.Name = u.Scheme + "://"; u.URL.User != nil {
		if u.Name += url.User(u.URL.User.Username()).String(); written {
			u.Name += ":***"
		}
		u.Name += "@"
	}
	u.Name += u.URL.Host + u.URL.EscapedPath()
	return u, nil
}

// Loopback reports whether a host is this machine, to which rows may travel in clear.
func Loopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

var instance = regexp.MustCompile(`(?i)^(mssql://(?:[^/?]*@)?)([^/?@:\\%]+)(?:\\|%5C)([^/?@:]+)((?::\d*)?(?:[/?].*)?)$`)

// parseWithInstance is url.Parse, and also takes a SQL Server host with an instance after a backslash.
func parseWithInstance(text string) (*url.URL, error) {
	found := instance.FindStringSubmatch(text)
	if found == nil {
		return url.Parse(text)
	}
	u, err := url.Parse(found[1] + found[2] + found[4])
	if err == nil {
		u.Host = found[2] + `\` + found[3] + strings.TrimPrefix(u.Host, found[2])
	}
	return u, err
}

// atInName reports whether a query has an @ before its first value.
func atInName(query string) bool {
	name, _, _ := strings.Cut(query, "=")
	return strings.Contains(name, "@")
}

// These also fit an address that has been mistyped, or that is in some other tool's form.
var (
	loginPassword = regexp.MustCompile(`(?s)(\w:)[^\\/@][^@]*@(?:.*@)?|(://[^:/@]*:).*@`)
	parameter     = regexp.MustCompile(`(?i)((?:^|[?&; ])[\w.-]*(?:pass|pwd|secret|token|key|credential|auth|sig)[\w.-]*=)[^&]*`)
)

// Redact returns any text that may be an address, valid or not, with its password and
// the parameters that are named like credentials masked.
func Redact(address string) string {
	return parameter.ReplaceAllString(loginPassword.ReplaceAllString(address, "${1}${2}***@"), "${1}***")
}
