package web

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/storage/remote"
)

// handler answers the nth request, from 1.
type handler func(w http.ResponseWriter, r *http.Request, n int64)

func noise(seed byte) []byte {
	data := make([]byte, 6<<20)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func serve(w http.ResponseWriter, r *http.Request, tag string, data []byte) {
	if tag != "" {
		w.Header().Set("ETag", `"`+tag+`"`)
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

// cut breaks the connection after some bytes.
type cut struct {
	http.ResponseWriter
	left int
}

func (c *cut) Write(b []byte) (int, error) {
	if c.left -= len(b); c.left < 0 {
		c.ResponseWriter.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}
	return c.ResponseWriter.Write(b)
}

func start(t *testing.T, timeout string, h handler) (*remote.File, *atomic.Int64, error) {
	t.Helper()
	requests := new(atomic.Int64)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { h(w, r, requests.Add(1)) }))
	t.Cleanup(server.Close)
	trust := &tls.Config{RootCAs: server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}
	address := strings.Replace(server.URL, "//", "//me:hunter2@", 1) + "/t.csv?sig=hunter2"
	at, err := Store(trust).Open(t.Context(), address, map[string]string{"max_retries": "2", "Timeout": timeout})
	if err != nil {
		t.Fatal(err)
	}
	file, err := at.Open(t.Context(), at.Key, connectortest.Env(t))
	if err == nil {
		t.Cleanup(func() { _ = file.Close() })
	}
	return file, requests, err
}

func TestDownloadIsWholeOrAnError(t *testing.T) {
	data, other := noise(1), noise(2)
	elsewhere := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Referer() != "" || r.Header.Get("Authorization") != "" {
			t.Error("credentials followed a redirect")
		}
		serve(w, r, "a", data)
	}))
	defer elsewhere.Close()
	firstCut := func(tag, nextTag string, next []byte, ranges bool) handler {
		return func(w http.ResponseWriter, r *http.Request, n int64) {
			if !ranges {
				r.Header.Del("Range")
			}
			if n == 1 {
				serve(&cut{w, 5 << 20}, r, tag, data)
			} else {
				serve(w, r, nextTag, next)
			}
		}
	}
	redirect := func(to string) handler {
		return func(w http.ResponseWriter, _ *http.Request, _ int64) {
			w.Header().Set("Location", to)
			w.WriteHeader(http.StatusFound)
		}
	}
	for name, c := range map[string]struct {
		handler handler
		want    string
	}{
		"cut often":       {func(w http.ResponseWriter, r *http.Request, _ int64) { serve(&cut{w, 1 << 20}, r, "a", data) }, ""},
		"cut, no ranges":  {firstCut("a", "a", data, false), ""},
		"cut, no tag":     {firstCut("", "", data, true), ""},
		"changed":         {firstCut("a", "b", other, true), "changed while"},
		"changed, no tag": {firstCut("", "", other, true), "changed while"},
		"always cut":      {func(w http.ResponseWriter, _ *http.Request, _ int64) { _, _ = (&cut{w, 0}).Write(data) }, "cut short"},
		"forbidden": {func(w http.ResponseWriter, r *http.Request, _ int64) {
			http.Error(w, r.RequestURI, http.StatusForbidden)
		}, "403"},
		"silent": {func(_ http.ResponseWriter, r *http.Request, _ int64) {
			<-r.Context().Done()
			panic(http.ErrAbortHandler) // Returning would send an empty 200, which can still reach a client that is hanging up.
		}, "silent"},
		"redirected":        {redirect(elsewhere.URL), ""},
		"redirected, wrong": {redirect("https://me:hunter2@127.0.0.1:x/?token=hunter2"), "cannot be read"},
		"redirected, plain": {redirect(strings.Replace(elsewhere.URL, "https", "http", 1)), "not encrypted"},
		"no framing": {func(w http.ResponseWriter, _ *http.Request, _ int64) {
			w.Header().Set("Transfer-Encoding", "identity")
			_, _ = w.Write(data)
		}, "neither a length"},
	} {
		t.Run(name, func(t *testing.T) {
			timeout := "1m"
			if name == "silent" {
				timeout = "50ms"
			}
			file, _, err := start(t, timeout, c.handler)
			var got []byte
			if err == nil {
				r, _ := file.Stream(t.Context(), true)
				defer r.Close()
				got, err = io.ReadAll(r)
			}
			text := fmt.Sprint(err)
			if strings.Contains(text, "hunter2") || !strings.Contains(text, c.want) || c.want == "" && (err != nil || !bytes.Equal(got, data)) {
				t.Errorf("got %d bytes and %v, want %q", len(got), err, c.want)
			}
		})
	}
}

func TestOneRequestServesTheSamplesAndTheRead(t *testing.T) {
	data := noise(1)
	file, requests, err := start(t, "1m", func(w http.ResponseWriter, r *http.Request, _ int64) { serve(w, r, "", data) })
	if err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{64, 1 << 20, len(data)} {
		r, _ := file.Stream(t.Context(), false)
		got, err := io.ReadAll(io.LimitReader(r, int64(size)))
		if r.Close(); err != nil || !bytes.Equal(got, data[:size]) || requests.Load() != 1 {
			t.Errorf("got %d bytes in %d requests: %v", len(got), requests.Load(), err)
		}
	}
}

func TestRanges(t *testing.T) {
	data := noise(1)
	for _, ranges := range []bool{true, false} {
		file, requests, err := start(t, "1m", func(w http.ResponseWriter, r *http.Request, _ int64) {
			if !ranges {
				r.Header.Del("Range")
			}
			serve(w, r, "a", data)
		})
		if err != nil {
			t.Fatal(err)
		}
		r, err := file.Random(t.Context())
		if err != nil || (r != nil) != ranges {
			t.Fatalf("with ranges %v, got %v and %v", ranges, r, err)
		}
		const step, third = 4096, 2 << 20
		for i, b := 0, make([]byte, step); ranges && i < len(data)/step; i++ {
			at := i%3*third + i/3*step
			if _, err := r.ReadAt(b, int64(at)); err != nil || !bytes.Equal(b, data[at:at+step]) {
				t.Fatalf("wrong bytes at %d: %v", at, err)
			}
		}
		if requests.Load() > 20 {
			t.Errorf("it took %d requests", requests.Load())
		}
	}
}
