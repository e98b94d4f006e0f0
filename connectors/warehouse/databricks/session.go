//go:build full

package databricks

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	dbsql "github.com/databricks/databricks-sql-go"
	"github.com/databricks/databricks-sql-go/logger"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/stream"
)

const (
	pageRows = 20_000
	// arrowProtocol is the first version of Databricks' protocol that has Arrow results. Against
	// Hive's, as Spark's Thrift server speaks it, the driver takes the first page for the last.
	arrowProtocol = 0xA505
)

// silence acts once, since the driver's logger is one for the process and has no lock.
var silence = sync.OnceValue(func() error { return logger.SetLogLevel("disabled") })

type session struct {
	conn      driver.Conn
	transport *transport
	env       *connectors.Env
}

func connect(ctx context.Context, endpoint *url.URL, settings Settings, env *connectors.Env) (database.Session, error) {
	if err := silence(); err != nil {
		return nil, err
	}
	parameters := map[string]string{"timezone": "UTC", "ansi_mode": "true"}
	if strings.HasPrefix(endpoint.Path, "/sql/protocolv1/") { // A cluster has Spark's names for them.
		parameters = map[string]string{"spark.sql.session.timeZone": "UTC", "spark.sql.ansi.enabled": "true"}
	}
	port, _ := strconv.Atoi(endpoint.Port()) // It has been checked.
	s := &session{transport: newTransport(endpoint, env), env: env}
	connector, err := dbsql.NewConnector(
		dbsql.WithServerHostname(endpoint.Scheme+"://"+strings.TrimSuffix(endpoint.Host, ":"+endpoint.Port())), dbsql.WithPort(port),
		dbsql.WithHTTPPath(endpoint.RequestURI()), dbsql.WithAccessToken(settings.AccessToken), dbsql.WithUserAgentEntry("rowdiff"),
		dbsql.WithInitialNamespace(settings.Catalog, settings.Schema), dbsql.WithSessionParams(parameters),
		dbsql.WithCloudFetch(false), dbsql.WithMaxRows(pageRows), dbsql.WithTransport(s.transport),
		dbsql.WithRetries(retries, time.Second, 30*time.Second),
		nativeTypes(dbsql.WithCloudFetch(false)))
	if err == nil {
		err = s.guard(func() (err error) {
			s.conn, err = connector.Connect(ctx)
			return err
		})
	}
	if err != nil {
		s.transport.close()
		return nil, err
	}
	if s.transport.progress.protocol < arrowProtocol {
		_ = s.Close() // The refusal is what matters.
		return nil, &stream.ConnectorError{
			Cause: "is not a Databricks warehouse: it uses an older protocol, which can lose rows",
			Fix:   "check server_hostname and http_path; for Apache Spark, use type: spark",
		}
	}
	return s, nil
}

// nativeTypes asks for decimals and intervals as Arrow has them, and not as text. The driver has
// these settings and no option for them, so another option lends the type of its configuration.
func nativeTypes[C any](func(*C)) func(*C) {
	return func(config *C) {
		for _, name := range []string{"UseArrowNativeDecimal", "UseArrowNativeIntervalTypes"} {
			reflect.ValueOf(config).Elem().FieldByName(name).SetBool(true)
		}
	}
}

// guard calls the driver, which panics at a reply that lacks a part, and hides some failures.
func (s *session) guard(call func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the server's reply is incomplete: %v", fault)
		}
		if s.transport.fault != nil {
			err = s.transport.fault
		}
	}()
	return call()
}

func (s *session) Query(ctx context.Context, statement string) (database.Result, error) {
	conn, ok := s.conn.(driver.QueryerContext)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	s.transport.progress = progress{}
	r := &result{session: s, ctx: ctx, disarm: context.AfterFunc(ctx, s.transport.beginClosing)}
	err := s.guard(func() (err error) {
		if r.rows, err = conn.QueryContext(ctx, statement, nil); err != nil {
			r.rows = nil
			return err
		}
		return r.describe(statement)
	})
	if err != nil {
		_ = r.Close() // The first failure is the one to report.
		return nil, err
	}
	return r, nil
}

// Close ends the session, and with it any statement that is still running.
func (s *session) Close() error {
	defer s.transport.close()
	s.transport.beginClosing()
	s.transport.fault = nil
	return s.guard(s.conn.Close)
}
