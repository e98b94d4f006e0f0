//go:build full

// Package sparktest starts a Spark Connect server on loopback. It is internal to rowdiff.
package sparktest

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/connectors/database/databasetest"
	"github.com/rowdiff/rowdiff/connectors/warehouse/spark"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Start returns $ROWDIFF_TEST_SPARK, or else the address of a new server that ends with the test.
func Start(tb testing.TB) string {
	tb.Helper()
	if remote := os.Getenv("ROWDIFF_TEST_SPARK"); remote != "" {
		return remote
	}
	return Launch(tb)
}

// Launch always starts a server, from $SPARK_HOME or the PATH, with some more settings as name=value.
func Launch(tb testing.TB, settings ...string) string {
	tb.Helper()
	program := filepath.Join(os.Getenv("SPARK_HOME"), "bin", "spark-submit")
	if os.Getenv("SPARK_HOME") == "" {
		program = databasetest.Program(tb, "spark-submit", "Java and Spark 4 (pyspark on conda-forge), and put it on the PATH or set SPARK_HOME")
	}
	folder, port := tb.TempDir(), databasetest.FreePort(tb)
	arguments := []string{
		"--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "--master", "local[2]", "--driver-memory", "2g",
		"--driver-java-options", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -Djava.io.tmpdir=" + folder,
	}
	for _, setting := range append([]string{
		"spark.connect.grpc.binding.address=127.0.0.1", fmt.Sprint("spark.connect.grpc.binding.port=", port),
		"spark.driver.bindAddress=127.0.0.1", "spark.driver.host=127.0.0.1", "spark.ui.enabled=false",
		"spark.local.dir=" + folder, "spark.sql.warehouse.dir=" + filepath.Join(folder, "warehouse"),
		// For a few rows, planning and compiling take far longer than running.
		"spark.sql.shuffle.partitions=1", "spark.sql.adaptive.enabled=false",
		"spark.sql.codegen.wholeStage=false", "spark.sql.codegen.factoryMode=NO_CODEGEN",
	}, settings...) {
		arguments = append(arguments, "--conf", setting)
	}
	server := exec.Command(program, append(arguments, "spark-internal")...)
	server.Dir, server.Env = folder, append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=localhost")
	remote := fmt.Sprint("sc://127.0.0.1:", port)
	databasetest.Serve(tb, server, os.Kill, func(ctx context.Context) error { return run(ctx, tb, remote, "SELECT 1") })
	return remote
}

// Exec runs a statement that writes.
func Exec(tb testing.TB, remote, statement string) {
	tb.Helper()
	if err := run(context.WithoutCancel(tb.Context()), tb, remote, statement); err != nil {
		tb.Fatalf("%.200s: %v", statement, err)
	}
}

func run(ctx context.Context, tb testing.TB, remote, statement string) error {
	server, err := spark.Server(spark.Settings{Remote: remote})
	if err != nil {
		return err
	}
	env := connectortest.Env(tb)
	env.Log = slog.New(slog.DiscardHandler)
	conn := database.NewConn(server, env)
	defer conn.Close()
	cursor, err := conn.Query(ctx, "setup", statement)
	if err != nil {
		return err
	}
	return cursor.Each(ctx, func([]value.Value) error { return nil })
}
