//go:build full

package clickhouse

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// messageBytes is more than the text of an exception takes.
const messageBytes = 16 << 10

// httpTransport is the HTTP interface. It has no session, so every request carries the settings.
type httpTransport struct {
	*address
	client   *http.Transport
	settings url.Values
}

func newWeb(a *address) *httpTransport {
	w := &httpTransport{address: a, settings: url.Values{"default_format": {"Native"}}, client: &http.Transport{
		DialContext: (&net.Dialer{Timeout: connectTime}).DialContext, TLSClientConfig: a.tls, TLSHandshakeTimeout: connectTime, DisableCompression: true,
	}}
	if a.database != "" {
		w.settings.Set("database", a.database)
	}
	return w
}

func (w *httpTransport) Close() error {
	w.client.CloseIdleConnections()
	return nil
}

func (w *httpTransport) set(ctx context.Context, name, setting string) error {
	settings := maps.Clone(w.settings)
	settings.Set(name, setting)
	err := w.run(ctx, settings, "SELECT 1")
	if err == nil {
		w.settings = settings
	}
	return err
}

func (w *httpTransport) run(ctx context.Context, settings url.Values, statement string) error {
	response, err := w.post(ctx, settings, statement)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, io.LimitReader(response.Body, messageBytes))
	return err
}

// post follows no redirect, which would take the password to a host that the user did not name.
func (w *httpTransport) post(ctx context.Context, settings url.Values, statement string) (*http.Response, error) {
	target := url.URL{Scheme: "http", Host: w.host, Path: "/", RawQuery: settings.Encode()}
	if w.tls != nil {
		target.Scheme = "https"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), strings.NewReader(statement))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(w.user, w.password)
	response, err := w.client.RoundTrip(request)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	said, _ := io.ReadAll(io.LimitReader(response.Body, messageBytes)) // The status is enough.
	if found := findException(said); found != "" {
		return nil, found
	}
	return nil, fmt.Errorf("the server answered %s: %.300s", response.Status, bytes.ToValidUTF8(said, nil))
}

// findException returns the last of the server's messages in some bytes.
func findException(said []byte) exception {
	at := bytes.LastIndex(said, []byte("DB::Exception"))
	if at = bytes.LastIndex(said[:max(at, 0)], []byte("Code: ")); at < 0 {
		return ""
	}
	message, _, _ := bytes.Cut(said[at:], []byte("\n"))
	return exception(bytes.ToValidUTF8(message, nil))
}

func (w *httpTransport) send(ctx context.Context, statement string) (answer, error) {
	a := &httpAnswer{httpTransport: w, id: "rowdiff-" + rand.Text()}
	settings := maps.Clone(w.settings)
	settings.Set("query_id", a.id)
	response, err := w.post(ctx, settings, statement) //nolint:bodyclose // The answer closes it.
	if err != nil {
		if ctx.Err() != nil {
			a.kill()
		}
		return nil, err
	}
	a.body, a.in = response.Body, bufio.NewReaderSize(a, readBytes)
	format := response.Header.Get("X-ClickHouse-Format")
	switch {
	case response.ContentLength < 0 && len(response.TransferEncoding) == 0:
		err = errors.New("the answer has neither a length nor chunked encoding, so a lost connection would look like its end")
	case format != "" && format != "Native":
		err = errors.New("it has a FORMAT clause")
	default:
		return a, nil
	}
	a.close()
	return nil, err
}

type httpAnswer struct {
	*httpTransport
	id    string
	body  io.ReadCloser
	in    *bufio.Reader
	tail  []byte
	ended bool
}

// Read keeps the last bytes of the body. A server that fails after the status writes its message there.
func (a *httpAnswer) Read(b []byte) (int, error) {
	n, err := a.body.Read(b)
	if a.tail = append(a.tail, b[max(0, n-messageBytes):n]...); len(a.tail) > messageBytes {
		a.tail = append(a.tail[:0], a.tail[len(a.tail)-messageBytes:]...)
	}
	return n, err
}

func (a *httpAnswer) next(decode func(*bufio.Reader) error) (bool, error) {
	_, err := a.in.Peek(1)
	if errors.Is(err, io.EOF) {
		a.ended = true
		return true, nil
	} else if err == nil {
		err = decode(a.in)
	}
	if errors.Is(err, errMalformed) || errors.Is(err, io.ErrUnexpectedEOF) {
		_, _ = a.in.Discard(readBytes + messageBytes) // Only the tail matters now.
		if found := findException(a.tail); found != "" {
			err = found
		}
	}
	return false, err
}

func (a *httpAnswer) close() {
	if _ = a.body.Close(); !a.ended {
		a.kill()
	}
}

// kill stops a statement that would not notice the closed connection until it next had rows to send.
func (a *httpAnswer) kill() {
	ctx, cancel := context.WithTimeout(context.Background(), cancelTime)
	defer cancel()
	_ = a.run(ctx, a.settings, "KILL QUERY WHERE query_id = '"+a.id+"' ASYNC") // The user may lack the right.
}
