//go:build full

package snowflake

import (
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/youmark/pkcs8"

	"github.com/rowdiff/rowdiff/stream"
)

// readKey reads the private key of a key pair. Its errors show neither the path nor the file.
func readKey(path, passphrase string) (*rsa.PrivateKey, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, &stream.ConfigError{Cause: fmt.Sprintf("cannot read the file at private_key_path: %v", errors.Unwrap(err)), Fix: "check the path"}
	}
	noKey := &stream.ConfigError{
		Cause: "the file at private_key_path holds no RSA private key in PKCS#8 PEM",
		Fix:   "name the private key, or convert it with openssl pkcs8 -topk8 -v2 aes256",
	}
	block, _ := pem.Decode(text)
	switch {
	case block == nil:
		return nil, noKey
	case block.Type != "ENCRYPTED PRIVATE KEY":
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, ok := parsed.(*rsa.PrivateKey); ok {
			return key, nil
		}
		return nil, noKey
	case passphrase == "":
		return nil, &stream.ConfigError{Cause: "the key at private_key_path is encrypted", Fix: "set private_key_passphrase"}
	}
	if key, wrong := decrypt(block.Bytes, passphrase); wrong {
		return nil, &stream.ConfigError{Cause: "private_key_passphrase does not decrypt the key at private_key_path", Fix: "check the passphrase"}
	} else if key != nil {
		return key, nil
	}
	return nil, noKey
}

// decrypt returns no key if the passphrase is wrong, or if the bytes hold none.
func decrypt(der []byte, passphrase string) (key *rsa.PrivateKey, wrong bool) {
	defer func() { _ = recover() }() // The library panics at a cipher text of the wrong length.
	key, err := pkcs8.ParsePKCS8PrivateKeyRSA(der, []byte(passphrase))
	return key, err != nil && strings.Contains(err.Error(), "incorrect password")
}
