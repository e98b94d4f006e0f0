//go:build full

package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/stream"
)

const skipShards = "skip_unavailable_shards"

// needed returns the settings with any other value of which a server may leave rows out and report no error.
func needed(filtered bool) map[string]string {
	settings := map[string]string{"limit": "0", "offset": "0", skipShards: "0"}
	if !filtered {
		settings["additional_table_filters"], settings["additional_result_filter"] = "{}", ""
	}
	for _, limit := range []string{"read", "result", "timeout", "group_by", "sort", "set", "join", "distinct", "transfer"} {
		settings[limit+"_overflow_mode"] = "throw"
	}
	settings["read_overflow_mode_leaf"], settings["timeout_overflow_mode_leaf"] = "throw", "throw"
	return settings
}

// preferred returns the settings that a read can do without.
func preferred() map[string]string {
	const week = "604800"
	return map[string]string{
		"max_block_size": "8192", "session_timezone": "UTC", "max_execution_time": "0", "min_execution_speed": "0", "send_timeout": week,
		"cancel_http_readonly_queries_on_client_close": "1", "output_format_native_encode_types_in_binary_format": "0",
		// With these, a JSON column's text tells 1 from "1", and NaN from null.
		"output_format_json_quote_64bit_integers": "0", "output_format_json_quote_denormals": "1",
	}
}

// setUp changes only what the server has and has otherwise, since a read-only user may change nothing.
func (s *session) setUp(ctx context.Context, filtered bool) error {
	must, wanted := needed(filtered), preferred()
	maps.Copy(wanted, must)
	names := slices.Sorted(maps.Keys(wanted))
	// In one row, the answer is not itself shortened by a limit.
	rows, err := s.texts(ctx, "SELECT arrayStringConcat(groupArray(concat(name, '=', value)), '\\0') FROM system.settings WHERE name IN ('readonly', '"+strings.Join(names, "', '")+"')")
	if err != nil {
		return err
	}
	current := map[string]string{}
	for pair := range strings.SplitSeq(strings.Join(slices.Concat(rows...), ""), "\x00") {
		name, setting, _ := strings.Cut(pair, "=")
		current[name] = setting
	}
	if _, found := current["readonly"]; !found {
		return &stream.ConnectorError{Cause: "the server did not show the user's settings", Fix: "connect as a user whose profile sets no offset, row limit or filter"}
	}
	for _, name := range names {
		if setting, found := current[name]; !found || setting == "" || setting == wanted[name] && name != skipShards {
			continue
		}
		var refused exception
		if err := s.set(ctx, name, wanted[name]); err != nil && !errors.As(err, &refused) {
			return err
		} else if _, binding := must[name]; err != nil && binding && current[name] != wanted[name] {
			return &stream.ConnectorError{
				Cause: fmt.Sprintf("the user's setting %s is %s, which can leave rows out, and it cannot be changed", name, current[name]),
				Fix:   fmt.Sprintf("set it to '%s' in the user's profile, or give the user readonly = 2", wanted[name]),
			}
		}
	}
	// A Distributed table's own value holds unless the session's counts as changed, and a server may ignore a change to the same value.
	if rows, err = s.texts(ctx, "SELECT name FROM system.settings WHERE name = '"+skipShards+"' AND changed"); err != nil {
		return err
	}
	if s.tablesMaySkip = len(rows) == 0; current["readonly"] != "0" {
		return nil
	}
	return s.set(ctx, "readonly", "2") // Unlike 1, this lets a query have a SETTINGS clause.
}
