//go:build full

package spark

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

const (
	service = "/spark.connect.SparkConnectService/"
	// parting is how long a call that only tidies up may take.
	parting = 5 * time.Second
	// copies is how many times a message is held at once: as frames, whole, and by the Arrow reader.
	copies = 3
)

// pinned returns the settings on which the meaning of a statement, or the wholeness of a table, depends.
func pinned() [][2]string {
	return [][2]string{
		{"session.timeZone", "UTC"},
		{"timestampType", "TIMESTAMP_LTZ"},
		{"ansi.enabled", "true"},
		{"ansi.doubleQuotedIdentifiers", "false"},
		{"ansi.enforceReservedKeywords", "false"},
		{"parser.escapedStringLiterals", "false"},
		{"parser.quotedRegexColumnNames", "false"},
		{"variable.substitute", "false"},
		{"groupByOrdinal", "true"},
		{"orderByOrdinal", "true"},
		{"crossJoin.enabled", "true"},
		{"decimalOperations.allowPrecisionLoss", "true"},
		{"legacy.timeParserPolicy", "CORRECTED"},
		{"legacy.exponentLiteralAsDecimal.enabled", "false"},
		{"files.ignoreCorruptFiles", "false"},
		{"files.ignoreMissingFiles", "false"},
		{"csv.parser.columnPruning.enabled", "false"}, // With pruning, a row of the wrong length passes.
		{"json.enableExactStringParsing", "true"},
	}
}

type session struct {
	conn   *grpc.ClientConn
	remote *remote
	env    *connectors.Env
	id     string
	// incarnation is the server's own name for the session. A server that has restarted refuses
	// it, and so cannot carry on without the settings and the views.
	incarnation string
}

func connect(ctx context.Context, r *remote, views []View, env *connectors.Env) (database.Session, error) {
	security := insecure.NewCredentials()
	if r.tls {
		security = credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS12})
	}
	// The passthrough resolver asks DNS for an address only, and never for a TXT record.
	conn, err := grpc.NewClient("passthrough:///"+r.address,
		grpc.WithTransportCredentials(security), grpc.WithDisableServiceConfig(), grpc.WithDisableRetry(),
		grpc.WithStaticStreamWindowSize(4*stream.MiB), grpc.WithStaticConnWindowSize(4*stream.MiB),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 6 * time.Minute}), // A server allows a ping in 5.
		grpc.WithDefaultCallOptions(grpc.ForceCodec(rawCodec{}), grpc.MaxCallRecvMsgSize(int(min(env.Budget.Reader()/copies, math.MaxInt32)))))
	if err != nil {
		return nil, err
	}
	s := &session{conn: conn, remote: r, env: env, id: uuid.NewString()}
	if err := s.prepare(ctx, views); err != nil {
		_ = s.Close() // The first failure is the one to report.
		return nil, err
	}
	return s, nil
}

func (s *session) prepare(ctx context.Context, views []View) error {
	var pairs message
	for _, setting := range append(pinned(), [2]string{"execution.arrow.maxRecordsPerBatch", strconv.Itoa(s.env.MaxRows())}) {
		pairs = pairs.with(1, message{}.withText(1, "spark.sql."+setting[0]).withText(2, setting[1]))
	}
	const operation, set, clientType, incarnation = 3, 1, 4, 4
	reply, err := s.call(ctx, "Config", s.request(clientType).with(operation, nest(pairs, set)))
	if err != nil {
		return err
	}
	s.incarnation = reply.text(incarnation)
	for _, view := range views {
		if err := s.load(ctx, view); err != nil {
			return &stream.ConnectorError{Cause: "cannot read the files: " + err.Error(), Fix: "check the path and the format, and that the cluster may read the files"}
		}
	}
	return nil
}

// exec runs some statements, and returns the one text that the last of them yields, if any.
func (s *session) exec(ctx context.Context, statements ...string) (text string, err error) {
	for _, statement := range statements {
		result, err := s.Query(ctx, statement)
		if err != nil {
			return "", err
		}
		var columns []connectors.Column
		if all := result.Columns(); len(all) > 0 {
			columns = []connectors.Column{{Type: all[0].Type}}
		}
		text = ""
		err = result.Read(columns, func(b *stream.Batch) error {
			defer b.Release()
			if columns != nil && b.Rows > 0 {
				cells := stream.View(&columns[0].Type, b.Columns[0])
				var v value.Value
				cells.Load(&v, 0)
				text = string(v.Bytes)
			}
			return nil
		})
		if err := cmp.Or(err, result.Close()); err != nil {
			return "", err
		}
	}
	return text, nil
}

// request starts a request. Each kind has the client's name in a field of its own.
func (s *session) request(clientType protowire.Number) message {
	return message{}.withText(1, s.id).with(2, nest([]byte(s.remote.user), 1)).withText(clientType, s.remote.agent)
}

func (s *session) call(ctx context.Context, method string, request message) (fields, error) {
	var reply message
	if err := s.conn.Invoke(metadata.NewOutgoingContext(ctx, s.remote.headers), service+method, &request, &reply); err != nil {
		return nil, s.explain(err)
	}
	return reply.parse()
}

// tidy makes a call that is due even if the run has been interrupted.
func (s *session) tidy(method string, request message) error {
	ctx, cancel := context.WithTimeout(context.Background(), parting)
	defer cancel()
	_, err := s.call(ctx, method, request)
	return err
}

func (s *session) Close() error {
	const clientType = 3
	return errors.Join(s.tidy("ReleaseSession", s.request(clientType)), s.conn.Close())
}

var (
	// appendix is the statement, the plan or the stack that Spark puts after a message.
	appendix = regexp.MustCompile(`(?s)(\n== SQL|;\n['A-Z]|\n\tat |\nDriver stacktrace).*`)
	tooLarge = regexp.MustCompile(`larger than max \((\d+) vs`)
)

// explain keeps the part of a gRPC error that tells a user something.
func (s *session) explain(err error) error {
	failure := status.Convert(err)
	words := appendix.ReplaceAllString(failure.Message(), "")
	if found := tooLarge.FindStringSubmatch(words); found != nil && failure.Code() == codes.ResourceExhausted {
		size, _ := strconv.ParseInt(found[1], 10, 40) // One that is out of range is given as the largest.
		return cmp.Or(s.env.Budget.CheckReader("", "a batch of rows", size*copies), errors.New(words))
	}
	if failure.Code() == codes.Unavailable && s.incarnation != "" {
		return stream.Fault{Problem: database.ConnectionLost, Detail: words}.ConnectorError("", "check the network and the cluster's log, and run again")
	}
	if failure.Code() == codes.Internal && strings.TrimSpace(words) != "" {
		return errors.New(words)
	}
	return fmt.Errorf("%s: %s", failure.Code(), words)
}
