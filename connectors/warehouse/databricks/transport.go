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
	// closingTime is how long a call may take once the run is ending.
	closingTime = 5 * time.Second
	// copies is how many times a page is held at once: here, by the driver, and twice on the way to a batch.
	copies = 4
	// retries is enough for the minutes that a stopped warehouse takes to start.
	retries = 16
)

// transport carries the driver's requests, one at a time. It lets through only those for the endpoint,
// which keeps out feature flags, telemetry and redirects. It bounds each reply, and records it in progress.
type transport struct {
	endpoint *url.URL
	env      *connectors.Env
	network  *http.Transport
	// ending is done once beginClosing has been called.
	ending       context.Context //nolint:containedctx // The driver makes some calls with no context of ours.
	beginClosing context.CancelFunc

	progress progress
	// waits counts the requests in a row that have failed, and answered says that any has had an answer.
	waits    int
	answered bool
	// fault is why a reply was kept from the driver.
	fault error
}

func newTransport(endpoint *url.URL, env *connectors.Env) *transport {
	t := &transport{endpoint: endpoint, env: env, network: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSHandshakeTimeout: 30 * time.Second}}
	t.ending, t.beginClosing = context.WithCancel(context.Background())
	return t
}

func (t *transport) close() {
	t.beginClosing()
	t.network.CloseIdleConnections()
}

// declined is an empty answer, which fails the driver's call. After an error the driver would try
// again, and at another status it makes net/http print a warning.
func declined(request *http.Request) *http.Response {
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody, Header: http.Header{}, Request: request}
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.String() != t.endpoint.String() || request.Body == nil {
		if request.Body != nil {
			_ = request.Body.Close() // It is in memory.
		}
		return declined(request), nil
	}
	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	defer context.AfterFunc(t.ending, func() { time.AfterFunc(closingTime, cancel) })()
	sent, err := io.ReadAll(request.Body)
	_ = request.Body.Close() // It is in memory.
	var response *http.Response
	if err == nil {
		response, err = t.exchange(ctx, request, sent)
	}
	if errors.Is(err, errPageLost) {
		response, err = t.exchange(ctx, request, t.progress.fromNextRow(sent))
	}
	if request.Context().Err() != nil {
		return nil, request.Context().Err()
	}
	if err != nil {
		t.fault = cmp.Or(t.fault, err)
		return declined(request), nil
	}
	return response, nil
}

// send returns the answer to a request, with as much of its body as may be held and a byte more.
func (t *transport) send(ctx context.Context, request *http.Request, sent []byte) (*http.Response, []byte, error) {
	request = request.Clone(ctx)
	request.Body, request.GetBody, request.ContentLength = io.NopCloser(bytes.NewReader(sent)), nil, int64(len(sent))
	response, err := t.network.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, t.env.Budget.Reader()/copies+1))
	return response, body, err
}

func (t *transport) exchange(ctx context.Context, request *http.Request, sent []byte) (*http.Response, error) {
	response, body, err := t.send(ctx, request, sent)
	if err != nil {
		// Until the server has answered once, any other failure is more likely a wrong address or certificate.
		if (t.answered || dropped(err)) && t.mayRepeat() {
			return later(request, ""), nil
		}
		return nil, err
	}
	t.answered = true
	size := min(max(int64(len(body)), response.ContentLength), 1<<50)
	if err := t.env.Budget.CheckReader("", "a page of rows", size*copies); err != nil {
		return nil, err
	}
	answer := response.Status + " " + cmp.Or(response.Header.Get("X-Databricks-Reason-Phrase"), response.Header.Get("X-Thriftserver-Error-Message"))
	switch response.StatusCode {
	case http.StatusOK:
		if err := t.progress.record(ctx, body); err != nil {
			return nil, err
		}
		t.waits, response.Body = 0, io.NopCloser(bytes.NewReader(body))
		return response, nil
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, &stream.ConnectorError{
			Cause: "the token was refused: " + answer,
			Fix:   "check that access_token has not expired, and may use this warehouse",
		}
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		if t.mayRepeat() {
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
// read, so running one twice does no harm, and progress ensures that no page is passed over.
func (t *transport) mayRepeat() bool {
	t.waits++
	t.progress.repeating = true
	return t.waits <= retries && t.ending.Err() == nil
}

// later is the one answer after which the driver repeats any request, with ever longer pauses.
func later(request *http.Request, retryAfter string) *http.Response {
	return &http.Response{StatusCode: http.StatusServiceUnavailable, Body: http.NoBody, Header: http.Header{"Retry-After": {retryAfter}}, Request: request}
}
