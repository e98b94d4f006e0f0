//go:build full

package oracle

import (
	"context"
	"net"
	"sync/atomic"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

// dialer is the driver's way to the server. It can be hung up, since the driver hears no context
// while it fetches, and it bounds each answer, since the driver holds one whole.
type dialer struct {
	net.Dialer
	permit func(host, port string) bool
	budget stream.Budget
	socket atomic.Pointer[socket]
}

type socket struct {
	net.Conn
	budget stream.Budget
	// answer counts the bytes read since the last write.
	answer  atomic.Int64
	refusal atomic.Pointer[stream.ConnectorError]
}

// DialContext is called again for each address that the driver tries or is sent on to.
func (d *dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if err := connectors.CheckDial(d.permit, address); err != nil {
		return nil, err
	}
	conn, err := d.Dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	s := &socket{Conn: conn, budget: d.budget}
	d.socket.Store(s)
	return s, nil
}

func (d *dialer) hangUp() {
	if s := d.socket.Load(); s != nil {
		_ = s.Close() // The driver may have closed it.
	}
}

// explain puts the reason for refusing an answer in place of what the driver made of that.
func (d *dialer) explain(err error) error {
	if s := d.socket.Load(); s != nil && s.refusal.Load() != nil {
		return s.refusal.Load()
	}
	return err
}

func (s *socket) Write(b []byte) (int, error) {
	s.answer.Store(0)
	return s.Conn.Write(b)
}

func (s *socket) Read(b []byte) (int, error) {
	const copies = 3 // The packets, the cells, and their decoded text.
	n, err := s.Conn.Read(b)
	if copies*s.answer.Add(int64(n)) <= s.budget.Reader() {
		return n, err
	}
	s.refusal.Store(&stream.ConnectorError{
		Cause: "the rows of one fetch take more memory than the limit of " + stream.Size(s.budget.Limit) + " leaves for them",
		Fix:   "add prefetch_rows=1 to the URI, or raise --memory-limit",
	})
	_ = s.Close() // The rest of the answer is never read.
	return 0, s.refusal.Load()
}
