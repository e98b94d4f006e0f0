package rowdiff

import (
	"context"
	"slices"
	"sync"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/all"
	"github.com/rowdiff/rowdiff/join"
	"github.com/rowdiff/rowdiff/join/results"
)

// outputs are the places that a pipeline sends the differing rows to.
type outputs struct {
	emitter    *results.Emitter
	files      *results.Files
	sampleFile *results.Files
	baseline   *results.Baseline
	saver      *results.Saver
	watchers   []func() join.Watcher
}

func names(formats []connectors.Output) (names []string) {
	for _, format := range formats {
		names = append(names, format.Name)
	}
	return names
}

// named returns the format with a name that has been checked, or the first for none.
func named(formats []connectors.Output, name string) *connectors.Output {
	return &formats[max(0, slices.Index(names(formats), name))]
}

func (p *pipeline) openOutputs(ctx context.Context) (err error) {
	if err := p.fitWidth(); err != nil {
		return err
	}
	if path := p.options.Baseline; path != "" {
		if p.baseline, err = results.LoadBaseline(ctx, path, p.plan, p.env, p.folder); err != nil {
			return err
		}
	}
	if path := p.options.SaveBaseline; path != "" {
		if p.saver, err = results.NewSaver(path, p.plan); err != nil {
			return err
		}
	}
	written, files := p.plan, results.WholeRows()
	if p.pair != nil {
		written, files = p.plan.Comparing(nil), results.KeysOnly()
	}
	if folder, format := p.config.OutputPath, named(all.Files(), p.config.OutputFormat); folder != "" {
		if p.files, err = results.NewFiles(folder, files, format, written); err == nil && p.pair != nil {
			p.sampleFile, err = results.NewFiles(folder, results.Sample(), format, p.plan)
		}
		if err != nil {
			return err
		}
		if p.files.Watches() {
			p.watchers = append(p.watchers, p.files.NewWatcher)
		}
	}
	if p.options.Emit != nil {
		p.emitter, err = results.NewEmitter(p.options.Emit, named(all.Streams(), p.options.EmitFormat), written)
		p.watchers = append(p.watchers, p.emitter.NewWatcher)
	}
	return err
}

// sorted returns what takes the differing rows in order, or nil if nothing does.
func (o *outputs) sorted() func(most int) []join.RowWriter {
	if o.files == nil && o.saver == nil {
		return nil
	}
	var rewind sync.Once
	return func(most int) []join.RowWriter {
		if o.baseline != nil {
			rewind.Do(o.baseline.Rewind)
		}
		return results.Outputs{Files: o.files, Saver: o.saver, Accepted: o.baseline}.Writers(most)
	}
}

func (o *outputs) accept() func(*join.Row) bool {
	if o.baseline == nil {
		return nil
	}
	return o.baseline.Accept
}

// publishOutputs ends the outputs of a run that has succeeded.
func (p *pipeline) publishOutputs(ctx context.Context) error {
	o, err := &p.outputs, context.Cause(ctx)
	if err == nil && o.baseline != nil && o.baseline.Err() != nil {
		err = p.folder.Failure(o.baseline.Err())
	}
	if err == nil && o.emitter != nil {
		err = o.emitter.Close()
	}
	if err == nil && o.saver != nil {
		err = o.saver.Finish()
	}
	if err == nil && o.files != nil {
		err = results.Publish(ctx, p.config.OutputPath, p.earlierFiles(), o.files, o.sampleFile)
	}
	if err == nil && o.saver != nil {
		err = o.saver.Publish()
	}
	return err
}

// earlierFiles lists the result files that other runs may have left, local or pushed down and
// in any format. A file with such a name that this run has another use for is not among them.
func (p *pipeline) earlierFiles() []string {
	used := slices.DeleteFunc(p.config.files(p.options), func(f File) bool { return f.Role == resultFile })
	return slices.DeleteFunc(results.Paths(p.config.OutputPath, all.Files()), func(path string) bool {
		return slices.ContainsFunc(used, func(f File) bool { return f.covers(path) })
	})
}

func (o *outputs) discardOutputs() {
	if o.baseline != nil {
		o.baseline.Close()
	}
	if o.saver != nil {
		o.saver.Discard()
	}
	if o.files != nil {
		o.files.Discard()
	}
	if o.sampleFile != nil {
		o.sampleFile.Discard()
	}
}
