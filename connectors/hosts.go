package connectors

import (
	"net"

	"github.com/rowdiff/rowdiff/stream"
)

// CheckDial refuses an address, with its port, that permit does not accept. A nil permit accepts all.
func CheckDial(permit func(host, port string) bool, address string) error {
	if host, port, _ := net.SplitHostPort(address); permit != nil && !permit(host, port) {
		return stream.Fault{Problem: "the server redirects to a host that is not allowed"}.ConnectorError("", "if it is trusted, start the MCP server with --allow-host "+stream.Plain(host))
	}
	return nil
}
