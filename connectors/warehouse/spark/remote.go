//go:build full

package spark

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/grpc/metadata"

	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/stream"
)

// remote is an sc:// address, read as PySpark reads it.
type remote struct {
	address     string // host:port
	tls         bool
	user, agent string
	headers     metadata.MD
	secrets     []string
}

var (
	headerName  = regexp.MustCompile(`^[0-9a-z_.-]+$`)
	headerValue = regexp.MustCompile(`^[ -~]*$`)
)

// refusal quotes nothing of the address, since any part of a faulty one may be the token.
func refusal(cause, fix string) error {
	return &stream.ConfigError{Place: "remote", Cause: cause, Fix: fix}
}

func parseRemote(text string) (*remote, error) {
	const example = "write it as in sc://host:15002/;use_ssl=true;token=..."
	head, parameters, _ := strings.Cut(text, ";")
	u, err := url.Parse(head)
	if err != nil || u.Scheme != "sc" || u.Hostname() == "" || u.User != nil || strings.Trim(u.Path, "/") != "" || strings.ContainsAny(head, "?#") {
		return nil, refusal("is not a Spark Connect address", example)
	}
	port := cmp.Or(u.Port(), "15002")
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return nil, refusal("has a port that is not from 1 to 65535", example)
	}
	pairs := strings.FieldsFunc(parameters, func(c rune) bool { return c == ';' })
	p := database.ListedParameters("remote", pairs)
	r := &remote{address: net.JoinHostPort(u.Hostname(), port), tls: p.Bool("use_ssl", false), user: "rowdiff", agent: "rowdiff", headers: metadata.MD{}}
	token := os.Getenv("SPARK_CONNECT_AUTHENTICATE_TOKEN")
	for _, pair := range pairs {
		name, encoded, paired := strings.Cut(pair, "=")
		name = strings.ToLower(name)
		value, err := url.PathUnescape(encoded)
		switch {
		case !paired || err != nil || !headerName.MatchString(name):
			return nil, refusal("has a parameter that is not name=value", "percent-encode any ; or % in a value")
		case name == "token":
			token = value
		case name == "use_ssl":
		case name == "user_id":
			r.user = value
		case name == "user_agent":
			r.agent = value
		case name == "session_id":
			return nil, refusal("has a session_id, but rowdiff would change that session's settings and end it", "remove session_id")
		default:
			r.headers.Append(name, value)
			// Any header may be a credential, but masking a short one would garble messages.
			if len(value) >= 8 {
				r.secrets = append(r.secrets, value)
			}
		}
	}
	if token != "" {
		r.headers.Set("authorization", "Bearer "+token)
		r.secrets = append(r.secrets, token)
		r.tls = r.tls || !database.Loopback(u.Hostname())
	}
	for _, values := range r.headers {
		if !headerValue.MatchString(strings.Join(values, "")) {
			return nil, refusal("has a token or a header that is not printable ASCII", "check it for a line break")
		}
	}
	return r, p.Err()
}
