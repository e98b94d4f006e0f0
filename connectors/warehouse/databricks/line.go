//go:build full

package databricks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

const (
	// parting is how long a call may take once the run is ending.
	parting = 5 * time.Second
	// copies is how many times a page is held at once: here, by the driver, and twice on the way to a batch.
	copies = 4
	// retries is enough for the minutes that a stopped warehouse takes to start.
	retries = 16
)

// line carries the driver's requests, one at a time. It lets through only those for the endpoint,
// which keeps out feature flags, telemetry and redirects. It bounds each reply, and enters it in the ledger.
type line struct {
	endpoint  *url.URL
	env       *connectors.Env
	transport *http.Transport
	// ending is done once hurry has been called.
	ending context.Context //nolint:containedctx // The driver makes some calls with no context of ours.
	hurry  context.CancelFunc

	ledger ledger
	// waits counts the requests in a row that have failed, and answered says that any has had an answer.
	waits    int
	answered bool
	// fault is why a reply was kept from the driver.
	fault error
}

func newLine(endpoint *url.URL, env *connectors.Env) *line {
	l := &line{endpoint: endpoint, env: env, transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSHandshakeTimeout: 30 * time.Second}}
	l.ending, l.hurry = context.WithCancel(context.Background())
	return l
}

func (l *line) close() {
	l.hurry()
	l.transport.CloseIdleConnections()
}

// declined is an empty answer, which fails the driver's call. After an error the driver would try
// again, and at another status it makes net/http print a warning.
func declined(request *http.Request) *http.Response {
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody, Header: http.Header{}, Request: request}
}

func (l *line) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.String() != l.endpoint.String() || request.Body == nil {
		if request.Body != nil {
			_ = request.Body.Close() // It is in memory.
		}
		return declined(request), nil
	}
	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	defer context.AfterFunc(l.ending, func() { time.AfterFunc(parting, cancel) })()
	sent, err := io.ReadAll(request.Body)
	_ = request.Body.Close() // It is in memory.
	var response *http.Response
	if err == nil {
		response, err = l.exchange(ctx, request, sent)
	}
	if errors.Is(err, errPassed) {
		response, err = l.exchange(ctx, request, l.ledger.fromNextRow(sent))
	}
	if request.Context().Err() != nil {
		return nil, request.Context().Err()
	}
	if err != nil {
		l.fault = cmp.Or(l.fault, err)
		return declined(request), nil
	}
	return response, nil
}

// send returns the answer to a request, with as much of its body as may be held and a byte more.
func (l *line) send(ctx context.Context, request *http.Request, sent []byte) (*http.Response, []byte, error) {
	request = request.Clone(ctx)
	request.Body, request.GetBody, request.ContentLength = io.NopCloser(bytes.NewReader(sent)), nil, int64(len(sent))
	response, err := l.transport.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, l.env.Budget.Reader()/copies+1))
	return response, body, err
}

func (l *line) exchange(ctx context.Context, request *http.Request, sent []byte) (*http.Response, error) {
	response, body, err := l.send(ctx, request, sent)
	if err != nil {
		// Until the server has answered once, any other failure is more likely a wrong address or certificate.
		if (l.answered || dropped(err)) && l.mayRepeat() {
			return later(request, ""), nil
		}
		return nil, err
	}
	l.answered = true
	size := min(max(int64(len(body)), response.ContentLength), 1<<50)
	if err := l.env.Budget.CheckReader("", "a page of rows", size*copies); err != nil {
		return nil, err
	}
	answer := response.Status + " " + cmp.Or(response.Header.Get("X-Databricks-Reason-Phrase"), response.Header.Get("X-Thriftserver-Error-Message"))
	switch response.StatusCode {
	case http.StatusOK:
		if err := l.ledger.enter(ctx, body); err != nil {
			return nil, err
		}
		l.waits, response.Body = 0, io.NopCloser(bytes.NewReader(body))
		return response, nil
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, &stream.ConnectorError{
			Cause: "the token was refused: " + answer,
			Fix:   "check that access_token has not expired, and may use this warehouse",
		}
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		if l.mayRepeat() {
			return later(request, response.Header.Get("Retry-After")), nil
		}
	}
	return nil, &stream.ConnectorError{
		Cause: "the server answered " + answer, Fix: "check server_hostname and http_path, and that the warehouse is running",
	}
}

// dropped reports whether a connection was made and then broke.
func dropped(err error) bool {
	network, ok := errors.AsType[*net.OpError](err)
	return ok && (network.Op == "read" || network.Op == "write") || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// mayRepeat counts a failure, and reports whether the request may be sent again. Statements only
// read, so running one twice does no harm, and the ledger sees to it that no page is passed over.
func (l *line) mayRepeat() bool {
	l.waits++
	l.ledger.repeating = true
	return l.waits <= retries && l.ending.Err() == nil
}

// later is the one answer after which the driver repeats any request, with ever longer pauses.
func later(request *http.Request, retryAfter string) *http.Response {
	return &http.Response{StatusCode: http.StatusServiceUnavailable, Body: http.NoBody, Header: http.Header{"Retry-After": {retryAfter}}, Request: request}
}
