package delta

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdiff/rowdiff/connectors/storage/remote"
)

// segment is the files of the log that make up one version, by name.
type segment struct {
	version int64
	// commits come after the checkpoint, the newest first. Some may be compactions of several.
	commits []string
	// checkpoint holds the parts of one, if there is one.
	checkpoint []string
	// checkpointAdds is how many data files the checkpoint is said to list, if that is known.
	checkpointAdds *int64
	checksum       string
}

// listing is the names in a log, sorted by kind.
type listing struct {
	// latest is the highest version that any name gives evidence of, or -1.
	latest             int64
	commits, checksums map[int64]string
	compactions        []compaction
	checkpoints        map[checkpointKey][]string
}

type compaction struct {
	first, last int64
	name        string
}

// checkpointKey tells apart the checkpoints that several writers made of one version.
type checkpointKey struct {
	version, parts int64
	// name is empty for a checkpoint in parts.
	name string
}

func newListing(entries []remote.Entry) *listing {
	l := &listing{latest: -1, commits: map[int64]string{}, checksums: map[int64]string{}, checkpoints: map[checkpointKey][]string{}}
	pattern := regexp.MustCompile(`^(0\d{19})\.(?:(json)|(crc)|(0\d{19})\.compacted\.json|` +
		`checkpoint\.(?:(\d{10})\.(\d{10})\.parquet|parquet|[^.]+\.(?:json|parquet)))$`)
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 64) // One that is too large becomes the largest.
		return n
	}
	for _, entry := range entries {
		m := pattern.FindStringSubmatch(entry.Name)
		if m == nil {
			continue
		}
		version, last, part, parts := number(m[1]), number(m[4]), number(m[5]), number(m[6])
		l.latest = max(l.latest, version, last)
		switch {
		case m[2] != "":
			l.commits[version] = entry.Name
		case m[3] != "":
			l.checksums[version] = entry.Name
		case m[4] != "":
			l.compactions = append(l.compactions, compaction{version, last, entry.Name})
		case entry.Size == 0: // A writer began a checkpoint and gave up.
		case m[5] == "":
			l.checkpoints[checkpointKey{version, 1, entry.Name}] = []string{entry.Name}
		case part >= 1 && part <= parts:
			key := checkpointKey{version: version, parts: parts}
			l.checkpoints[key] = append(l.checkpoints[key], entry.Name)
		}
	}
	return l
}

// checkpoint returns the newest one up to a version that has all its parts, or else -1.
func (l *listing) checkpoint(upTo int64) (version int64, parts []string) {
	version = -1
	for key, names := range l.checkpoints {
		if key.version > upTo || key.version < version || int64(len(names)) != key.parts {
			continue
		}
		// Any of one version will do, so long as the choice is the same each time.
		if slices.Sort(names); key.version > version || names[0] > parts[0] {
			version, parts = key.version, names
		}
	}
	return version, parts
}

// lastCheckpoint is the file _last_checkpoint. It may be stale, so it never chooses what is read.
type lastCheckpoint struct {
	Version *int64 `json:"version"`
	Adds    *int64 `json:"numOfAddFiles"`
}

func (r *reader) findSegment(ctx context.Context, wanted *int64) (*segment, error) {
	// It is read before the listing, so that a writer at work cannot put it ahead of that.
	var hint lastCheckpoint
	if raw, err := r.store.ReadAll(ctx, r.log+"_last_checkpoint"); err != nil || json.Unmarshal(raw, &hint) != nil {
		hint = lastCheckpoint{}
	}
	entries, err := r.store.List(ctx, r.log)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	l := newListing(entries)
	if l.latest < 0 {
		return nil, r.refuse("is not a Delta table: it has no _delta_log folder with a commit in it", "check table_uri, which names the table's own folder")
	}
	if hint.Version != nil {
		l.latest = max(l.latest, *hint.Version)
	}
	s := &segment{version: l.latest}
	if wanted != nil {
		if s.version = *wanted; s.version < 0 || s.version > l.latest {
			return nil, r.refuse(fmt.Sprintf("has no version %d: its latest is %d", s.version, l.latest), "set version to one that it has, or leave it out")
		}
	}
	if wanted == nil {
		if err := r.checkStaged(ctx, entries, l.latest); err != nil {
			return nil, err
		}
	}
	var base int64
	base, s.checkpoint = l.checkpoint(s.version)
	if hint.Version != nil && *hint.Version == base && len(s.checkpoint) == 1 && strings.HasSuffix(s.checkpoint[0], ".json") {
		s.checkpointAdds = hint.Adds
	}
	s.checksum = l.checksums[s.version]
	for v := s.version; v > base; v-- {
		name, ok := l.commits[v]
		if !ok {
			// It does no harm if a compaction repeats commits that are read too.
			at := slices.IndexFunc(l.compactions, func(c compaction) bool { return c.first <= v && v <= c.last && c.last <= s.version })
			if at < 0 {
				return nil, r.gap(l, s.version, v)
			}
			name, v = l.compactions[at].name, l.compactions[at].first
		}
		s.commits = append(s.commits, name)
	}
	return s, nil
}

var stagedName = regexp.MustCompile(`^(0\d{19})\.(?:[^.]+\.)?json$`)

// checkStaged refuses a table whose newest commits may not be in its log yet. Writers that have a
// commit coordinator stage each commit in a folder of the log, and copy it out later. Only the
// coordinator knows which of the staged ones it accepted, so they cannot be read.
func (r *reader) checkStaged(ctx context.Context, log []remote.Entry, latest int64) error {
	for _, folder := range log {
		name := folder.Name
		if name != "_commits" && name != "_staged_commits" {
			continue
		}
		staged, err := r.store.List(ctx, r.log+name+"/")
		if err != nil {
			return err
		}
		for _, entry := range staged {
			if m := stagedName.FindStringSubmatch(entry.Name); m != nil && m[1] > fmt.Sprintf("%020d", latest) {
				return r.refuse(
					fmt.Sprintf("has staged commits after version %d in _delta_log/%s, and only its commit coordinator knows whether they are part of the table", latest, name),
					fmt.Sprintf("run again once they are in the log, or set version to %d to read the table as it was then", latest))
			}
		}
	}
	return nil
}

func (r *reader) gap(l *listing, version, missing int64) error {
	cause := fmt.Sprintf("cannot be read at version %d: its log lacks the commit of version %d", version, missing)
	if later, _ := l.checkpoint(l.latest); later > version {
		return r.refuse(cause+", which may have been cleaned up", fmt.Sprintf("read a later version, such as %d", later))
	}
	return r.refuse(cause, restoreLog)
}
