package results

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rowdiff/rowdiff/stream"
)

// Paths lists every result file that a run in a format may leave in a folder.
func Paths(folder, format string) (paths []string) {
	for _, names := range []Names{WholeRows(), KeysOnly(), Sample()} {
		for _, name := range names {
			if name != "" {
				paths = append(paths, filepath.Join(folder, name+"."+format))
			}
		}
	}
	return paths
}

// publish puts one run's files in the place of the earlier ones, which are given as paths.
// Runs take turns at it, and each removes before it adds, so that a folder never holds
// the files of two runs, even if one is killed.
func publish(ctx context.Context, folder string, earlier []string, sets ...*Files) error {
	var drafts []*stream.Draft
	for _, f := range sets {
		if f == nil {
			continue
		}
		if err := f.endTable(); err != nil {
			return err
		}
		drafts = append(drafts, f.drafts[:]...)
	}
	drafts = slices.DeleteFunc(drafts, func(d *stream.Draft) bool { return d == nil })
	lock, err := stream.AwaitLock(ctx, filepath.Join(folder, ".rowdiff-lock"))
	if err != nil {
		return err
	}
	defer lock.Release()
	for _, draft := range drafts {
		if err := draft.Finish(); err != nil {
			return err
		}
	}
	for _, path := range earlier {
		info, err := os.Lstat(path)
		// A link or a pipe that this run writes through stays, and a folder is no result file.
		if err == nil && !info.IsDir() && (info.Mode().IsRegular() || !slices.ContainsFunc(drafts, func(d *stream.Draft) bool { return d.Path() == path })) {
			err = os.Remove(path)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return stream.WriteFailure(path, err)
		}
	}
	for _, draft := range drafts {
		if err := draft.Publish(); err != nil {
			return err
		}
	}
	return nil
}
