//go:build full

package snowflake

import (
	"bytes"
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/snowflakedb/gosnowflake/v2"

	_ "github.com/rowdiff/rowdiff/connectors/warehouse/snowflake/early" // It runs before the driver does.
)

// ownLogger hides the type of the driver's logger, which the driver would replace with one that writes a file.
type ownLogger struct{ gosnowflake.SFLogger }

// openQuietly signs in with everything off that the driver would do unasked: probing cloud
// metadata addresses, loading a native library, logging, and obeying sf_client_config.json.
// The switches are for the whole process, so they are set only by a run that connects.
func openQuietly(ctx context.Context, config gosnowflake.Config) (driver.Conn, error) {
	logger := gosnowflake.CreateDefaultLogger()
	logger.SetOutput(io.Discard)
	if err := errors.Join(
		os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"), os.Setenv("SF_DISABLE_MINICORE", "true"),
		logger.SetLogLevel("OFF"), gosnowflake.SetLogger(ownLogger{logger}),
	); err != nil {
		return nil, err
	}
	// The driver searches for a client configuration unless it is given one, and makes a folder at its log_path.
	folder, err := os.MkdirTemp("", "rowdiff-snowflake-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }() // It holds nothing of the user's.
	text, err := json.Marshal(gosnowflake.ClientConfig{Common: &gosnowflake.ClientConfigCommonProps{LogLevel: "OFF", LogPath: folder}})
	if err != nil {
		return nil, err
	}
	config.ClientConfigFile = filepath.Join(folder, "client.json")
	if err := os.WriteFile(config.ClientConfigFile, text, 0o600); err != nil {
		return nil, err
	}
	return gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, config).Connect(ctx)
}

// transport carries the driver's requests, except telemetry, which a server may turn back on.
type transport struct{}

// parting is how long an abort or a sign-out may hold up the end of a run.
const parting = 5 * time.Second

func (transport) RoundTrip(req *http.Request) (*http.Response, error) {
	switch req.URL.Path {
	case "/telemetry/send":
		return answer(req, http.StatusOK, []byte(`{"success":true}`)), req.Body.Close()
	case "/queries/v1/abort-request", "/session":
		return part(req), nil
	}
	return http.DefaultTransport.RoundTrip(req)
}

// part sends a request once. A failure becomes a refusal, since the driver would try again
// for minutes, and its own limit lets the abort race with the end of the process.
func part(req *http.Request) *http.Response {
	ctx, cancel := context.WithTimeout(req.Context(), parting)
	defer cancel()
	if reply, err := http.DefaultTransport.RoundTrip(req.WithContext(ctx)); err == nil {
		defer reply.Body.Close()
		if body, err := io.ReadAll(io.LimitReader(reply.Body, 1<<20)); err == nil && reply.StatusCode == http.StatusOK {
			return answer(req, http.StatusOK, body)
		}
	}
	return answer(req, http.StatusGone, nil)
}

func answer(req *http.Request, status int, body []byte) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(body)), Request: req}
}
