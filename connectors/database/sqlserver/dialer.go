package sqlserver

import (
	"context"
	"net"
	"sync"

	"github.com/rowdiff/rowdiff/connectors"
)

// dialer makes sockets that close if the connecting is given up, so that a server that
// never answers the login does not hold up an interrupt.
type dialer struct {
	connecting context.Context
	permit     func(host, port string) bool

	mu      sync.Mutex
	unwatch []func() bool
}

func (d *dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if err := connectors.CheckDial(d.permit, address); err != nil {
		return nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unwatch = append(d.unwatch, context.AfterFunc(d.connecting, func() { _ = conn.Close() }))
	return conn, nil
}

// HostName makes the driver pass DialContext the names of hosts, and not their addresses.
func (d *dialer) HostName() string { return "" }

// keep lets the sockets outlive the connecting.
func (d *dialer) keep() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, unwatch := range d.unwatch {
		unwatch()
	}
}
