package excel

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/charset"
)

// archive is the zip file around an .xlsx workbook: XML parts, and links between them.
// excelize would unpack every part into memory, and ignore a wrong checksum.
type archive struct {
	name  string
	env   *connectors.Env
	parts map[string]*zip.File // by partKey
}

// directoryReader bounds the zip directory, which the library reads whole.
type directoryReader struct {
	io.ReaderAt
	// check is nil once the directory has been read.
	check func(size int64) error
	size  int64
}

func (d *directoryReader) ReadAt(b []byte, at int64) (int, error) {
	if d.check != nil {
		d.size += int64(len(b))
		if err := d.check(d.size); err != nil {
			return 0, err
		}
	}
	return d.ReaderAt.ReadAt(b, at)
}

func openArchive(name string, file io.ReaderAt, size int64, env *connectors.Env) (*archive, error) {
	const growth = 8 // from an entry on disk to one in memory
	bounded := &directoryReader{ReaderAt: file, check: func(size int64) error {
		return env.Budget.CheckWhole(name, "its zip directory", growth*size, 0)
	}}
	directory, err := zip.NewReader(bounded, size)
	if errors.Is(err, zip.ErrFormat) { // The directory is the last thing in the file.
		return nil, io.ErrUnexpectedEOF
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // Nothing is extracted.
		return nil, err
	}
	bounded.check = nil
	directory.RegisterDecompressor(zip.Deflate, flate.NewReader)
	a := &archive{name: name, env: env, parts: map[string]*zip.File{}}
	for _, part := range directory.File {
		key := partKey(part.Name)
		if _, twice := a.parts[key]; twice {
			part = nil
		}
		a.parts[key] = part
	}
	return a, nil
}

// partKey evens out the spellings of a part's name.
func partKey(name string) string {
	return path.Clean("/" + strings.ToLower(strings.ReplaceAll(name, `\`, "/")))
}

func (a *archive) has(name string) bool {
	_, ok := a.parts[partKey(name)]
	return ok
}

// read calls use at the start of a part's outermost element, and then checks the rest of the part.
func (a *archive) read(ctx context.Context, name, root string, use func(*scanner)) error {
	part := a.parts[partKey(name)]
	if part == nil {
		return fmt.Errorf("its part %q is missing, or is there twice", name)
	}
	if part.Flags&1 != 0 {
		return encrypted(a.name)
	}
	input, err := part.Open()
	if err != nil {
		return err
	}
	defer input.Close()
	s := &scanner{ctx: ctx, input: charset.NewDecoder(input, "utf8"), place: a.name, budget: a.env.Budget}
	if s.root() && !s.is(root) {
		if root == "workbook" {
			return a.otherKind()
		}
		return fmt.Errorf("its part %q holds no %s", name, root)
	}
	use(s)
	return s.finish()
}

// link leads from one part to another.
type link struct {
	id string
	// kind is the last word of the type, which is the same in Strict workbooks.
	kind string
	part string
}

// links returns those of a part, or of the archive itself if from is empty.
func (a *archive) links(ctx context.Context, from string) (links []link, err error) {
	folder, file := path.Split(from)
	list := folder + "_rels/" + file + ".rels"
	if !a.has(list) {
		return nil, nil
	}
	var all struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	err = a.decode(ctx, list, "Relationships Relationship Id Type Target", &all)
	for _, l := range all.Relationship {
		target := strings.ReplaceAll(l.Target, `\`, "/")
		if !path.IsAbs(target) {
			target = path.Join(folder, target)
		}
		if l.ID != "" {
			links = append(links, link{id: l.ID, kind: path.Base(l.Type), part: target})
		}
	}
	return links, err
}

// find returns the part that a kind of link leads to, or else the usual one if it is there.
func (a *archive) find(links []link, kind, usual string) string {
	for _, l := range links {
		if l.kind == kind {
			return l.part
		}
	}
	if a.has(usual) {
		return usual
	}
	return ""
}

// otherKind names a zip file that holds no .xlsx workbook.
func (a *archive) otherKind() error {
	refusal := &stream.ConnectorError{Place: a.name, Fix: saveAsXLSX}
	switch {
	case a.has("xl/workbook.bin"):
		refusal.Cause = "is a binary .xlsb workbook"
	case a.has("content.xml") && a.has("mimetype"):
		refusal.Cause = "is an OpenDocument file, such as .ods"
	default:
		refusal.Cause, refusal.Fix = "is a zip archive with no workbook in it", "unpack it, and name the file that holds the table"
	}
	return refusal
}
