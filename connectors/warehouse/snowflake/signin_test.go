//go:build full

package snowflake_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/youmark/pkcs8"

	"github.com/rowdiff/rowdiff/connectors/warehouse/snowflake"
	"github.com/rowdiff/rowdiff/stream"
)

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// keyFile makes a key pair. Snowflake's guide encrypts with triple DES.
func keyFile(t *testing.T, passphrase string) (string, *rsa.PublicKey) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	block := &pem.Block{Type: "PRIVATE KEY"}
	if passphrase != "" {
		block.Type = "ENCRYPTED PRIVATE KEY"
	}
	if block.Bytes, err = pkcs8.MarshalPrivateKey(key, []byte(passphrase), &pkcs8.Opts{Cipher: pkcs8.TripleDESCBC, KDFOpts: pkcs8.DefaultOpts.KDFOpts}); err != nil {
		t.Fatal(err)
	}
	return write(t, "hidden.p8", string(pem.EncodeToMemory(block))), &key.PublicKey
}

func TestSignInIsQuiet(t *testing.T) {
	s := counting(t).serve(t)
	if _, err := s.shown(); err != nil || s.asked() != "login alter query chunk chunk close" {
		t.Fatalf("%v after %s", err, s.asked())
	}
	if l := s.login; l.Account != "acme" || l.Parameters != (parameters{"UTC", "0", "false"}) ||
		!slices.Equal(l.Environment.Platform, []string{"disabled"}) || !strings.Contains(l.Environment.CoreError, "disabled") {
		t.Errorf("signed in with %+v", l)
	}
}

// The driver does some things once in a process, so each case has one of its own.
func TestLeavesNoTrace(t *testing.T) {
	for _, tests := range []string{"^$", "^TestSignInIsQuiet$", "^TestRefusedSignIn$"} {
		home := t.TempDir()
		child := exec.Command(os.Args[0], "-test.run="+tests)
		child.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SF_") }),
			"HOME="+home, "TMPDIR="+home, "SF_CLIENT_CONFIG_FILE="+write(t, "client.json", "not JSON"))
		out, err := child.CombinedOutput()
		left, _ := os.ReadDir(home)
		if err != nil || len(left) > 0 || strings.Contains(string(out), "level=") {
			t.Errorf("%s: %v, left %v, and printed %s", tests, err, left, out)
		}
	}
}

func TestKeyPair(t *testing.T) {
	for _, passphrase := range []string{"", "hidden phrase"} {
		s, settings := counting(t).serve(t), snowflake.Settings{PrivateKeyPassphrase: passphrase}
		settings.PrivateKeyPath, s.key = keyFile(t, passphrase)
		if _, err := s.shownWith(settings); err != nil || s.login.Token == "" {
			t.Errorf("with the passphrase %q: %v", passphrase, err)
		}
	}
}

func TestRefusedSignIn(t *testing.T) {
	locked, known := keyFile(t, "hidden phrase")
	stranger, _ := keyFile(t, "")
	for _, c := range []struct {
		settings    snowflake.Settings
		want, asked string
	}{
		{snowflake.Settings{}, "has no credentials", ""},
		{snowflake.Settings{Password: "hidden but wrong"}, "Incorrect username", "login"},
		{snowflake.Settings{PrivateKeyPath: stranger}, "Incorrect username", "login"},
		{snowflake.Settings{PrivateKeyPath: locked}, "set private_key_passphrase", ""},
		{snowflake.Settings{PrivateKeyPath: locked, PrivateKeyPassphrase: "hidden guess"}, "does not decrypt", ""},
		{snowflake.Settings{PrivateKeyPath: locked + ".gone"}, "cannot read the file", ""},
		{snowflake.Settings{PrivateKeyPath: write(t, "hidden", "hidden")}, "holds no RSA private key", ""},
		{snowflake.Settings{
			PrivateKeyPath: write(t, "hidden", string(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY"}))), PrivateKeyPassphrase: "hidden",
		}, "holds no RSA private key", ""},
	} {
		s := (&stub{key: known}).serve(t)
		_, err := s.shownWith(c.settings)
		if wantError(t, err, c.want); strings.Contains(fmt.Sprint(err), "hidden") || s.asked() != c.asked {
			t.Errorf("%v after %q", err, s.asked())
		}
	}
}

func TestBadAccount(t *testing.T) {
	for _, account := range []string{"", "https://acme", "acme.snowflakecomputing.com", "acme/x", "acme."} {
		if _, err := snowflake.Server(snowflake.Settings{Account: account}); !errors.As(err, new(*stream.ConfigError)) {
			t.Errorf("%q: got %v", account, err)
		}
	}
}
