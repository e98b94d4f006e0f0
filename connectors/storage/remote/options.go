package remote

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rowdiff/rowdiff/stream"
)

// Options are storage_options, each under the first of its names.
type Options map[string]string

// ReadOptions checks storage_options against a store's settings, each of which is its
// names with spaces between. Any name may be in any case, and have one of the prefixes.
func ReadOptions(given map[string]string, prefixes []string, settings ...string) (Options, Policy, error) {
	// The last three only tune other programs' clients.
	settings = append(slices.Clip(settings), "timeout", "max_retries", "allow_http", "connect_timeout", "file_cache_ttl")
	firstName := make(map[string]string)
	for _, setting := range settings {
		names := strings.Fields(setting)
		for _, name := range names {
			firstName[name] = names[0]
			for _, prefix := range prefixes {
				firstName[prefix+name] = names[0]
			}
		}
	}
	options, policy := make(Options), Policy{silence: 30 * time.Second, retry: stream.Retry{Times: 4, Pause: 100 * time.Millisecond}}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		name, known := firstName[strings.ToLower(key)]
		if !known {
			return nil, policy, unknownOption(key, firstName)
		}
		if earlier, set := options[name]; set && earlier != given[key] {
			return nil, policy, BadOption(name, "is set twice, under two of its names", "remove one")
		}
		options[name] = given[key]
		policy.Hide(given[key])
	}
	err := policy.tune(options)
	return options, policy, err
}

func unknownOption(key string, firstName map[string]string) error {
	fix := "the options are " + strings.Join(slices.Compact(slices.Sorted(maps.Values(firstName))), ", ")
	// A colon left out in YAML, or an equals sign in its place, makes the value part of the key.
	if end := strings.IndexAny(key, "=: "); end >= 0 {
		key, fix = key[:end+1]+"...", "write each option as name: value"
	} else if near := stream.Nearest(strings.ToLower(key), slices.Sorted(maps.Keys(firstName))); near != "" {
		fix = fmt.Sprintf("did you mean %s?", near)
	}
	return &stream.ConfigError{Cause: fmt.Sprintf("storage_options has %q, which this kind of address does not take", key), Fix: fix}
}

// BadOption is the error for an option's value, which it does not show.
func BadOption(name, fault, fix string) error {
	return &stream.ConfigError{Cause: fmt.Sprintf("%s in storage_options %s", name, fault), Fix: fix}
}

// Flag returns an option that is true or false.
func (o Options) Flag(name string) (bool, error) {
	switch strings.ToLower(o[name]) {
	case "true", "1", "yes", "y", "on":
		return true, nil
	case "", "false", "0", "no", "n", "off":
		return false, nil
	}
	return false, BadOption(name, "is neither true nor false", "write one of those")
}

func (p *Policy) tune(options Options) (err error) {
	if text := options["timeout"]; text != "" {
		if p.silence, err = time.ParseDuration(strings.ReplaceAll(text, " ", "")); err != nil || p.silence <= 0 {
			return BadOption("timeout", "is not a length of time", "write it like 90s or 5m")
		}
	}
	if text := options["max_retries"]; text != "" {
		if p.retry.Times, err = strconv.Atoi(text); err != nil || p.retry.Times < 0 {
			return BadOption("max_retries", "is not a whole number", "write a whole number, 0 or more")
		}
	}
	return nil
}
