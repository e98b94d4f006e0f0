package database

import (
	"errors"
	"fmt"
	"math/big"
	"net/url"
	"strings"
	"testing"
)

func TestURIsAreNamedWithoutSecrets(t *testing.T) {
	for _, c := range []struct{ uri, password, name, signsIn string }{
		{"postgresql://ann@db:5432/sales?sslmode=require", "p@ss:/w#rd%", "postgresql://ann@db:5432/sales", "p@ss:/w#rd%"},
		{"MySQL://ann:s%40fe@db/sales?token=hush", "", "mysql://ann:***@db/sales", "s@fe"},
		{"mssql://ann@db%5Cdev:1433/sales", "x", `mssql://ann@db\dev:1433/sales`, "x"},
		{"postgres:///sales?host=/run/postgresql", "", "postgres:///sales", ""},
	} {
		u, err := ParseURI(c.uri, c.password)
		if err != nil {
			t.Fatal(err)
		}
		if password, _ := u.URL.User.Password(); u.Name != c.name || password != c.signsIn {
			t.Errorf("%s: got %s with %q", c.uri, u.Name, password)
		}
	}
	for uri, path := range map[string]string{"sqlite:///srv/a%20b.db?mode=rw": "/srv/a b.db", "sqlite://C:/data/x.db": "C:/data/x.db", "sqlite://100%.db": "100%.db"} {
		if u, err := ParseURI(uri, ""); err != nil || u.Path != path {
			t.Errorf("%s: got %+v, %v", uri, u, err)
		}
	}
}

func TestFaultyURIsAreRefusedUnquoted(t *testing.T) {
	for _, c := range []struct{ uri, password, phrase string }{
		{"host=db password=hush", "", "not a connection string"},
		{"postgresql://ann:hush@db/x", "hush", "keep one"},
		{"postgresql://db/x", "hush", "no user name"},
		{"postgresql://ann:12/hush@db/x", "", "percent-encode"},
		{"postgresql://ann:12?hush@db/x", "", "percent-encode"},
		{"postgresql://ann:12#hush@db/x", "", "percent-encode"},
		{"postgresql://ann:hush%zz@db/x", "", "percent-encode"},
		{"postgresql://db/x&password=hush", "", "does not come after a ?"},
		{"sqlite://", "", "names no file"},
		{"sqlite://a.db", "hush", "takes no password"},
	} {
		if _, err := ParseURI(c.uri, c.password); err == nil || !strings.Contains(err.Error(), c.phrase) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v, want %q", c.uri, err, c.phrase)
		}
	}
}

func TestRedact(t *testing.T) {
	for given, want := range map[string]string{
		"postgresql://ann:p/a@ss@db/x#t":        "postgresql://ann:***@db/x#t",
		"mssql://db/x?encrypt=true&Password=ab": "mssql://db/x?encrypt=true&Password=***",
		"md:sales?motherduck_token=ab":          "md:sales?motherduck_token=***",
		"postgresql:/ann:ab@db/x":               "postgresql:/ann:***@db/x",
		"ann:a/b@tcp(db:3306)/x":                "ann:***@tcp(db:3306)/x",
		"postgresql://ann:/b@db/x":              "postgresql://ann:***@db/x",
		"host=db password=ab":                   "host=db password=***",
		"postgresql://ann@db:5432/x":            "postgresql://ann@db:5432/x",
		`C:\a@b\key=1\x.csv`:                    `C:\a@b\key=1\x.csv`,
		"orders.csv":                            "orders.csv",
	} {
		if got := Redact(given); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzPasswordNeverShows(f *testing.F) {
	f.Add("p@ss w/rd")
	f.Add("%41#?\n")
	f.Fuzz(func(t *testing.T, tail string) {
		password := "hush" + tail
		u, err := ParseURI("postgresql://ann@db/x", password)
		if err != nil {
			t.Fatal(err)
		}
		server := Server{Name: u.Name, Secrets: u.Secrets}
		err = server.explain(u.Name, connecting, "", errors.New(password+" "+u.URL.String()+" "+url.QueryEscape(password)))
		if strings.Contains(err.Error(), "hush") {
			t.Error(err)
		}
	})
}

func TestRangesCoverEveryNumberOnce(t *testing.T) {
	for _, c := range []struct {
		lowest, highest int64
		parts           int
		want            string
	}{
		{1, 9, 3, "[k < 4 k >= 4 AND k < 7 k >= 7 k IS NULL]"},
		{-1, 0, 8, "[k < 0 k >= 0 k IS NULL]"},
		{5, 5, 4, "[]"},
		{-1 << 63, 1<<63 - 1, 2, "[k < 0 k >= 0 k IS NULL]"},
	} {
		if got := fmt.Sprint(split("k", big.NewInt(c.lowest), big.NewInt(c.highest), c.parts)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
