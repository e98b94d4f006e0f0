package sqlserver

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The stub speaks just enough of TDS (Microsoft's [MS-TDS]) for the real driver to decode its rows.

// unhex reads bytes in hex, with spaces for the eye.
func unhex(text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return data
}

const (
	done      = "fd 0000 0000 0000000000000000"
	doneMore  = "fd 0100 0000 0000000000000000"
	attention = "fd 2000 0000 0000000000000000"
)

// rowsOf is the tokens of a result with one column, named c, and no end.
func rowsOf(typeInfo string, cells ...string) string {
	tokens := "81 0100 00000000 0100" + typeInfo + "01 6300"
	for _, cell := range cells {
		tokens += "d1" + cell
	}
	return tokens
}

// textsOf is a whole result of one row of NVARCHAR columns, or of no row.
func textsOf(cells ...string) []byte {
	if len(cells) == 0 {
		return packet(true, unhex(rowsOf(nvarchar)+done))
	}
	tokens := fmt.Sprintf("81 %02x00", len(cells)) + strings.Repeat("00000000 0100"+nvarchar+"01 6300", len(cells)) + "d1"
	for _, cell := range cells {
		tokens += fmt.Sprintf("%02x00", 2*len(cell))
		for _, letter := range []byte(cell) {
			tokens += fmt.Sprintf("%02x00", letter)
		}
	}
	return packet(true, unhex(tokens+done))
}

const nvarchar = "e7 0001 0904d00034"

func packet(last bool, body []byte) []byte {
	header := []byte{4, 0, 0, 0, 0, 0, 1, 0}
	if binary.BigEndian.PutUint16(header[2:], uint16(8+len(body))); last {
		header[1] = 1
	}
	return slices.Concat(header, body)
}

// stub answers the first query with the bytes of reply, hangs up if told to, and returns its URI.
func stub(t *testing.T, reply []byte, hangUp bool) string {
	t.Helper()
	return stubOf(t, hangUp, reply) + "?row_security=on"
}

// stubOf answers each query with the next reply.
func stubOf(t *testing.T, hangUp bool, replies ...[]byte) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
	})
	serving.Go(func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		answers := [][]byte{
			packet(true, unhex("01 0006 0001 ff 02")),                    // No TLS.
			packet(true, unhex("ad 0a00 01 74000004 00 10000000 "+done)), // Logged in.
			packet(true, unhex(done)),
		}
		answers = append(answers, replies...)
		for i := 0; i < len(answers) || !hangUp; i++ {
			header := make([]byte, 8)
			if _, err := io.ReadFull(conn, header); err != nil {
				return
			}
			_, _ = io.CopyN(io.Discard, conn, int64(binary.BigEndian.Uint16(header[2:]))-8)
			if i < len(answers) {
				_, _ = conn.Write(answers[i])
			} else {
				_, _ = conn.Write(packet(true, unhex(attention)))
			}
		}
	})
	return "mssql://analyst:s3cret@" + listener.Addr().String() + "/sales"
}
