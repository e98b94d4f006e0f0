//go:build full

package clickhouse

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/ClickHouse/ch-go/proto"
)

const (
	// revision is an early one of the protocol, which every server since 2017 speaks. In it a
	// server sends no logs, and no column in a sparse form.
	revision = 54213
	// readBytes is no less than the buffer of a proto.Reader, which then shares it.
	readBytes = 128 << 10
)

// nativeTransport is a connection in the native protocol, and the answer to its current statement.
type nativeTransport struct {
	*address
	conn    net.Conn
	in      *bufio.Reader
	packets *proto.Reader
	// applied has the statements that set the connection up, for the one that replaces it.
	applied []string
	unwatch func() bool
	ended   bool
}

func dialNative(ctx context.Context, a *address) (*nativeTransport, error) {
	n := &nativeTransport{address: a}
	return n, n.dial(ctx)
}

func (n *nativeTransport) dial(ctx context.Context) (err error) {
	dialer := &net.Dialer{Timeout: connectTime}
	var conn net.Conn
	if n.tls != nil {
		conn, err = (&tls.Dialer{NetDialer: dialer, Config: n.tls}).DialContext(ctx, "tcp", n.host)
	} else {
		conn, err = dialer.DialContext(ctx, "tcp", n.host)
	}
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	n.conn, n.in = conn, bufio.NewReaderSize(conn, readBytes)
	n.packets = proto.NewReader(n.in)
	err = n.greet()
	for _, statement := range n.applied {
		if err == nil {
			err = n.run(ctx, statement)
		}
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err, n.Close())
	}
	return nil
}

func (n *nativeTransport) greet() error {
	var out proto.Buffer
	proto.ClientHello{Name: "rowdiff", Major: 1, Minor: 1, ProtocolVersion: revision, Database: n.database, User: n.user, Password: n.password}.Encode(&out)
	if _, err := n.conn.Write(out.Buf); err != nil {
		return err
	}
	code, err := n.in.ReadByte()
	switch {
	case err != nil:
		return err
	case proto.ServerCode(code) == proto.ServerCodeException:
		return n.exception()
	case proto.ServerCode(code) != proto.ServerCodeHello:
		return errors.New("the port does not speak ClickHouse's native protocol")
	}
	return new(proto.ServerHello).DecodeAware(n.packets, revision)
}

func (n *nativeTransport) exception() error {
	var e proto.Exception
	if err := e.DecodeAware(n.packets, revision); err != nil {
		return err
	}
	return exception(fmt.Sprintf("Code: %d. %s", int(e.Code), e.Message))
}

func (n *nativeTransport) Close() error {
	conn := n.conn
	if n.conn = nil; conn != nil {
		if err := conn.Close(); !errors.Is(err, net.ErrClosed) {
			return err
		}
	}
	return nil
}

func (n *nativeTransport) set(ctx context.Context, name, setting string) error {
	if setting == "" || strings.Trim(setting, "0123456789") != "" {
		setting = "'" + setting + "'"
	}
	statement := "SET " + name + " = " + setting
	err := n.run(ctx, statement)
	if err == nil {
		n.applied = append(n.applied, statement)
	}
	return err
}

func (n *nativeTransport) run(ctx context.Context, statement string) error {
	if _, err := n.send(ctx, statement); err != nil {
		return err
	}
	defer n.close()
	_, err := n.next(func(*bufio.Reader) error { return errMalformed })
	return err
}

func (n *nativeTransport) send(ctx context.Context, statement string) (answer, error) {
	if n.conn == nil {
		if err := n.dial(ctx); err != nil {
			return nil, err
		}
	}
	// In this revision a proto.Query would leave out the client's details, which the server expects.
	var out proto.Buffer
	proto.ClientCodeQuery.Encode(&out)
	out.PutString("") // The server chooses the id.
	proto.ClientInfo{
		Query: proto.ClientQueryInitial, InitialAddress: "0.0.0.0:0", Interface: proto.InterfaceTCP, ClientName: "rowdiff", Major: 1, Minor: 1, ProtocolVersion: revision,
	}.EncodeAware(&out, revision)
	out.PutString("") // No settings follow.
	proto.StageComplete.Encode(&out)
	proto.CompressionDisabled.Encode(&out)
	out.PutString(statement)
	proto.ClientCodeData.Encode(&out) // An empty block ends the tables that come with a statement.
	out.PutString("")
	proto.Block{Info: proto.BlockInfo{BucketNum: -1}}.EncodeAware(&out, revision)
	conn := n.conn
	n.ended, n.unwatch = false, context.AfterFunc(ctx, func() { cancelOn(conn) })
	if _, err := conn.Write(out.Buf); err != nil {
		n.close()
		return nil, err
	}
	return n, nil
}

func cancelOn(conn net.Conn) {
	// The statement is given up whether or not the server hears of it.
	_ = conn.SetWriteDeadline(time.Now().Add(cancelTime))
	_, _ = conn.Write([]byte{byte(proto.ClientCodeCancel)})
	_ = conn.Close()
}

func (n *nativeTransport) close() {
	if watching := n.unwatch(); watching && n.ended {
		return
	}
	cancelOn(n.conn)
	n.conn = nil
}

func (n *nativeTransport) next(decode func(*bufio.Reader) error) (bool, error) {
	for {
		code, err := n.in.ReadByte()
		if err != nil {
			return false, err
		}
		switch proto.ServerCode(code) {
		case proto.ServerCodeData:
			return false, n.readBlock(decode)
		case proto.ServerCodeTotals, proto.ServerCodeExtremes:
			err = n.readBlock(decode) // These are no rows of the result, and the next block or the end replaces them.
		case proto.ServerCodeProgress:
			for range 3 { // Rows, bytes, and rows in all.
				if err == nil {
					_, err = n.packets.UVarInt()
				}
			}
		case proto.ServerCodeProfile:
			err = new(proto.Profile).DecodeAware(n.packets, revision)
		case proto.ServerCodeException:
			return false, n.exception()
		case proto.ServerCodeEndOfStream:
			n.ended = true
			return true, nil
		default:
			err = errMalformed
		}
		if err != nil {
			return false, err
		}
	}
}

func (n *nativeTransport) readBlock(decode func(*bufio.Reader) error) error {
	if _, err := n.packets.Str(); err != nil { // The name of a temporary table.
		return err
	}
	if err := new(proto.BlockInfo).Decode(n.packets); err != nil {
		return err
	}
	return decode(n.in)
}
