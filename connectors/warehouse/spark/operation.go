//go:build full

package spark

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/rowdiff/rowdiff/stream"
)

// operation is a statement on the cluster. It is of the kind that can be attached to again,
// since only that kind ends with a message which says that its result is complete.
type operation struct {
	session *session
	id      string
	ctx     context.Context //nolint:containedctx // A result lives as long as the context of its statement.
	cancel  context.CancelFunc
	stream  grpc.ClientStream
	// last names the last response, and heard says that it came on this stream.
	last     string
	heard    bool
	complete bool
	// disarm stops the interrupt that the end of ctx would send, and interrupted is closed after that is sent.
	disarm      func() bool
	interrupted chan struct{}
}

func (s *session) start(ctx context.Context, statement string) (*operation, error) {
	const plan, clientType, options, operationID, incarnation = 3, 4, 5, 6, 8
	const root, sql, query, reattach, reattachable = 1, 10, 1, 1, 1
	o := &operation{session: s, id: uuid.NewString(), interrupted: make(chan struct{})}
	o.ctx, o.cancel = context.WithCancel(metadata.NewOutgoingContext(ctx, s.remote.headers))
	o.disarm = context.AfterFunc(o.ctx, o.interrupt)
	request := s.request(clientType).with(plan, nest([]byte(statement), root, sql, query)).withText(operationID, o.id).
		with(options, nest(message{}.withNumber(reattachable, 1), reattach))
	if s.incarnation != "" {
		request = request.withText(incarnation, s.incarnation)
	}
	if err := o.attach("ExecutePlan", request); err != nil {
		o.close()
		return nil, err
	}
	return o, nil
}

func (o *operation) attach(method string, request message) (err error) {
	o.heard = false
	if o.stream, err = o.session.conn.NewStream(o.ctx, &grpc.StreamDesc{ServerStreams: true}, service+method); err == nil {
		err = o.stream.SendMsg(&request)
	}
	if err != nil && !errors.Is(err, io.EOF) { // After EOF, it is RecvMsg that has the cause.
		return o.session.explain(err)
	}
	return nil
}

// reattach asks for the rest, when the server has ended a stream for its age or its size.
func (o *operation) reattach() error {
	const operationID, clientType, lastResponse = 3, 4, 5
	if !o.heard {
		_ = stream.Sleep(o.ctx, 100*time.Millisecond) // If the context has ended, so will the call.
	}
	request := o.session.request(clientType).withText(operationID, o.id)
	if o.last != "" {
		request = request.withText(lastResponse, o.last)
	}
	return o.attach("ReattachExecute", request)
}

// next returns the next response. The last one sets complete.
func (o *operation) next() (fields, error) {
	const responseID, resultComplete = 13, 14
	var raw message
	for err := o.stream.RecvMsg(&raw); err != nil; err = o.stream.RecvMsg(&raw) {
		if !errors.Is(err, io.EOF) {
			return nil, o.session.explain(err)
		}
		if err := o.reattach(); err != nil {
			return nil, err
		}
	}
	response, err := raw.parse()
	if response.has(responseID) {
		o.last, o.heard = response.text(responseID), true
	}
	o.complete = response.has(resultComplete)
	return response, err
}

func (o *operation) interrupt() {
	const clientType, kind, byOperation, operationID = 3, 4, 3, 6
	defer close(o.interrupted)
	// If this fails, releasing the session stops its operations too.
	_ = o.session.tidy("Interrupt", o.session.request(clientType).withNumber(kind, byOperation).withText(operationID, o.id))
}

// close interrupts the statement if it has not finished, and else frees what the server keeps of its result.
func (o *operation) close() {
	const operationID, clientType, all = 3, 4, 5
	done := o.complete && o.disarm()
	if o.cancel(); !done {
		<-o.interrupted
		return
	}
	// If this fails, the result is freed with the session.
	_ = o.session.tidy("ReleaseExecute", o.session.request(clientType).withText(operationID, o.id).with(all, nil))
}
