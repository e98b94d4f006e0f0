//go:build full

package iceberg

import (
	"maps"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/connectors/storage/remote"
)

// storeName returns the stores' name for one of pyiceberg's, or "" for any other.
func storeName(key string) string {
	switch key {
	case "s3.access-key-id", "s3.secret-access-key", "s3.session-token", "s3.region", "s3.endpoint",
		"client.access-key-id", "client.secret-access-key", "client.session-token", "client.region",
		"adls.account-name", "adls.account-key", "adls.sas-token", "adls.connection-string",
		"adls.tenant-id", "adls.client-id", "adls.client-secret":
		_, name, _ := strings.Cut(key, ".")
		return strings.ReplaceAll(name, "-", "_")
	case "s3.profile-name", "client.profile-name":
		return "profile"
	case "s3.anonymous", "adls.anon":
		return "skip_signature"
	case "s3.force-virtual-addressing":
		return "virtual_hosted_style_request"
	case "s3.connect-timeout":
		return "connect_timeout"
	case "s3.request-timeout":
		return "timeout"
	case "gcs.oauth2.token":
		return "bearer_token"
	case "gcs.service.host":
		return "base_url"
	}
	return ""
}

// storeOptions renames the storage_options that are spelled as pyiceberg has them.
// The rest pass as they are, for the store to accept or refuse.
func storeOptions(given map[string]string) (map[string]string, error) {
	options := make(map[string]string, len(given))
	for _, key := range slices.Sorted(maps.Keys(given)) {
		name, setting := storeName(key), given[key]
		general, isGeneral := strings.CutPrefix(key, "client.")
		_, overridden := given["s3."+general]
		switch {
		case key == "gcs.project-id", key == "gcs.oauth2.token-expires-at", key == "py-io-impl", isGeneral && overridden:
			continue // A read has no use for these.
		case name == "":
			name = key
		case name == "timeout" && strings.Trim(setting, "0123456789.") == "":
			setting += "s"
		}
		if earlier, set := options[name]; set && earlier != setting {
			return nil, remote.BadOption(name, "is set twice, under two of its names", "remove one")
		}
		options[name] = setting
	}
	return options, nil
}
