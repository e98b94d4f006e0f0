package database

import (
	"crypto/x509"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdiff/rowdiff/stream"
)

// Parameters are those of an address, by their names in lower case. The methods note the
// first fault and carry on, so a driver checks Err once, at the end. No fault quotes a value.
type Parameters struct {
	// Others are those that the driver did not list as its own, by their names as written.
	Others url.Values

	values map[string]string
	place  string
	err    error
}

// Parameters reads the query of a URI. A name that is not known is refused, since it may be a misspelt demand for TLS.
func (u *URI) Parameters(known ...string) *Parameters {
	p := u.OwnParameters(known...)
	for _, name := range slices.Sorted(maps.Keys(p.Others)) {
		p.Refuse(fmt.Sprintf("there is no parameter %q", name), "remove it, or use one of "+strings.Join(known, ", "))
	}
	return p
}

// OwnParameters is Parameters for a driver that hands the others to its library.
func (u *URI) OwnParameters(own ...string) *Parameters {
	query, err := url.ParseQuery(u.URL.RawQuery)
	p := &Parameters{Others: query, values: map[string]string{}, place: u.Name}
	if err != nil {
		p.Refuse("the parameters are not valid", "put & between them, and percent-encode their values")
	}
	for _, written := range slices.Sorted(maps.Keys(query)) {
		if name := normalize(written); slices.Contains(own, name) {
			for _, value := range query[written] {
				if p.Has(name) && p.values[name] != value {
					p.Refuse(fmt.Sprintf("the parameter %s is set twice", name), "keep one of them")
				}
				p.values[name] = value
			}
			delete(p.Others, written)
		}
	}
	return p
}

// ListedParameters reads name=value pairs as libpq and Spark do: a + is not a space, and the last of a name counts.
func ListedParameters(place string, pairs []string) *Parameters {
	p := &Parameters{values: map[string]string{}, place: place}
	for _, pair := range pairs {
		name, encoded, _ := strings.Cut(pair, "=")
		value, err := url.PathUnescape(encoded)
		if p.values[strings.ToLower(name)] = value; err != nil {
			p.Refuse("the parameters are not valid", "percent-encode their values")
		}
	}
	return p
}

func normalize(word string) string { return strings.ReplaceAll(strings.ToLower(word), "-", "_") }

// Refuse notes a fault, unless there has been one.
func (p *Parameters) Refuse(cause, fix string) {
	if p.err == nil {
		p.err = &stream.ConfigError{Place: p.place, Cause: cause, Fix: fix}
	}
}

// Err returns the first fault, as a *stream.ConfigError.
func (p *Parameters) Err() error { return p.err }

// Has reports whether a parameter is set.
func (p *Parameters) Has(name string) bool {
	_, set := p.values[name]
	return set
}

// Text returns a parameter, or nothing.
func (p *Parameters) Text(name string) string { return p.values[name] }

// Choice returns the choice that a parameter names, in any case and with - or _, or nothing if it is not set.
func (p *Parameters) Choice(name string, choices ...string) string {
	for _, choice := range choices {
		if normalize(choice) == normalize(p.values[name]) {
			return choice
		}
	}
	if p.Has(name) {
		p.Refuse(fmt.Sprintf("the parameter %s has a value that it does not take", name), "set it to one of "+strings.Join(choices, ", "))
	}
	return ""
}

// Bool returns a parameter that is true or false.
func (p *Parameters) Bool(name string, unset bool) bool {
	if set, err := strconv.ParseBool(p.values[name]); err == nil {
		return set
	}
	return p.Choice(name, "true", "false") == "true" || unset && !p.Has(name)
}

// RowSecurity reports whether row_security=on accepts the policies and masks that may hide a difference.
func (p *Parameters) RowSecurity() bool {
	return p.Text("row_security") != "" && p.Choice("row_security", "on", "off") == "on"
}

// Authorities reads a file of certificates to trust, in PEM or DER.
func Authorities(path string) (*x509.CertPool, error) {
	const fix = "name a PEM or DER file with the certificate of the server's authority"
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, &stream.ConnectorError{Cause: fmt.Sprintf("cannot read the certificate: %v", err), Fix: fix}
	}
	pool := x509.NewCertPool()
	if certificate, err := x509.ParseCertificate(data); err == nil {
		pool.AddCert(certificate)
	} else if !pool.AppendCertsFromPEM(data) {
		return nil, &stream.ConnectorError{Cause: path + " holds no certificate", Fix: fix}
	}
	return pool, nil
}
