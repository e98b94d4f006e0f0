package postgres

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rowdiff/rowdiff/connectors/database/databasetest"
)

// selfSigned returns a certificate for a name, and its key.
func selfSigned(t *testing.T, name string) (certificate, key string) {
	private := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	encode := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return encode("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))(t)),
		encode("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private))(t))
}

func TestTLS(t *testing.T) {
	serverCert, serverKey := selfSigned(t, "localhost")
	clientCert, clientKey := selfSigned(t, "postgres")
	db := live(databasetest.StartPostgres(t, map[string]string{
		"server.crt": serverCert, "server.key": serverKey, "clients.crt": clientCert,
		"postgresql.auto.conf": "ssl = on\nssl_ca_file = 'clients.crt'\n",
	}))
	file := func(content string) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return url.PathEscape(path)
	}
	const sql = "SELECT ssl, client_dn FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
	right, wrong := "&sslrootcert="+file(serverCert), "&sslrootcert="+file(clientCert)
	db.want(t, sql, "true, NULL")
	db.with("sslmode=disable").want(t, sql, "false, NULL")
	db.with("sslmode=require").want(t, sql, "true, NULL")
	db.with("sslmode=verify-ca"+right).want(t, sql, "true, NULL")
	db.with("sslmode=require&sslcert="+file(clientCert)+"&sslkey="+file(clientKey)).want(t, sql, `true, "/CN=postgres"`)
	named := live(strings.Replace(string(db), "127.0.0.1", "localhost", 1))
	named.with("hostaddr=127.0.0.1&sslmode=verify-full"+right).want(t, sql, "true, NULL")
	db.with("sslmode=verify-full"+right).refuses(t, sql, "certificate")
	db.with("sslmode=require"+wrong).refuses(t, sql, "certificate")
	db.with("sslmode=require&sslrootcert=absent.pem").refuses(t, sql, "the URI cannot be used: failed to configure TLS")
	t.Run("cancelled", db.with("sslmode=require").cancelled)
}
