//go:build full

package bigquery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	api "google.golang.org/api/bigquery/v2"

	"github.com/rowdiff/rowdiff/stream"
)

// transport signs requests if it has signed in, and meters the replies of those that ask for it.
type transport struct{ tokens oauth2.TokenSource }

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.tokens != nil {
		token, err := await(req.Context(), t.tokens.Token)
		if err != nil {
			if req.Body != nil {
				req.Body.Close()
			}
			return nil, err
		}
		req = req.Clone(req.Context())
		token.SetAuthHeader(req)
	}
	reply, err := http.DefaultTransport.RoundTrip(req)
	if m, ok := req.Context().Value(meterKey{}).(*meteredBody); ok && err == nil {
		m.ReadCloser, reply.Body = reply.Body, m
	}
	return reply, err
}

// signIn finds credentials, and gets a first token. No error shows a path or a file.
func (t *transport) signIn(ctx context.Context, path string) error {
	// The credentials keep their context, to renew tokens with.
	life := context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, &http.Client{Timeout: 30 * time.Second})
	credentials, err := await(ctx, func() (*google.Credentials, error) { return findCredentials(life, path) })
	if err != nil {
		return err
	}
	t.tokens = credentials.TokenSource
	return explain(persist(ctx, func(ctx context.Context) error {
		_, err := await(ctx, t.tokens.Token)
		return err
	}))
}

func findCredentials(ctx context.Context, path string) (*google.Credentials, error) {
	if path == "" {
		// This asks the metadata server only if there is no file.
		credentials, err := google.FindDefaultCredentials(ctx, api.CloudPlatformScope)
		if err != nil {
			return nil, &stream.ConnectorError{
				Cause: "there are no default credentials that can be read",
				Fix:   "set credentials_path, check GOOGLE_APPLICATION_CREDENTIALS, or run gcloud auth application-default login",
			}
		}
		return credentials, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, &stream.ConfigError{Cause: fmt.Sprintf("cannot read the file at credentials_path: %v", errors.Unwrap(err)), Fix: "check the path"}
	}
	credentials, err := google.CredentialsFromJSONWithType(ctx, text, google.ServiceAccount, api.CloudPlatformScope)
	if err != nil {
		return nil, &stream.ConfigError{
			Cause: "the file at credentials_path is not a service account key",
			Fix:   "name a JSON key file, or name other credentials in GOOGLE_APPLICATION_CREDENTIALS",
		}
	}
	return credentials, nil
}

// await stops waiting, when ctx ends, for work that takes no context.
func await[T any](ctx context.Context, work func() (*T, error)) (*T, error) {
	var made *T
	done := make(chan error, 1)
	go func() {
		var err error
		made, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return made, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

var errorCode = regexp.MustCompile(`^[a-z_]{1,40}$`)

// refusedToken shows only the code of a refusal, since the rest may repeat what was sent.
func refusedToken(refusal *oauth2.RetrieveError) error {
	var body struct{ Error string }
	cause := fmt.Sprintf("Google refused the credentials with HTTP status %d", refusal.Response.StatusCode)
	if json.Unmarshal(refusal.Body, &body) == nil && errorCode.MatchString(body.Error) {
		cause += " (" + body.Error + ")"
	}
	return &stream.ConnectorError{Cause: cause, Fix: "check that the key still exists and the clock is right, or sign in again with gcloud"}
}
