package file

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/storage/inflate"
	"github.com/rowdiff/rowdiff/stream"
)

const (
	zipMagic, emptyZipMagic = "PK\x03\x04", "PK\x05\x06"
	unpackIt                = "unpack it, and name the file or folder that holds the table"
)

func isZip(head []byte) bool { return startsWith(head, zipMagic, emptyZipMagic) }

// unzip takes over a zip archive, and returns the one file in it with its first bytes and its
// name. A workbook is returned as it is.
func unzip(ctx context.Context, archive *input, head []byte) (*input, []byte, string, error) {
	file, err := onlyFile(ctx, archive, head)
	if err != nil {
		err = archive.after(connectors.Unreadable(archive.Name(), "zip", err))
		_ = archive.Close() // It was only read.
		return nil, nil, "", err
	}
	if file == nil {
		return archive, head, "", nil
	}
	in, head, err := newInput(ctx, &member{archive, file}, archive.env)
	return in, head, file.Name, err
}

// onlyFile returns nil for a workbook.
func onlyFile(ctx context.Context, archive *input, head []byte) (*zip.File, error) {
	content, size, err := archive.Random(ctx)
	if err != nil {
		return nil, err
	}
	all, err := listZip(&limitedDirectory{ReaderAt: content, archive: archive}, size)
	if err != nil || slices.ContainsFunc(all, marksWorkbook) {
		return nil, err
	}
	files := slices.DeleteFunc(slices.Clone(all), isClutter)
	refusal := &stream.ConnectorError{Place: archive.Name(), Fix: unpackIt}
	switch {
	case len(files) == 0:
		refusal.Cause, refusal.Fix = "is a zip archive with no file in it", "check that whatever wrote it succeeded"
	case len(files) > 1:
		names := make([]string, len(files))
		for i, f := range files {
			names[i] = f.Name
		}
		refusal.Cause = "is a zip archive of " + stream.Count(int64(len(files)), "file") + ", not of one table: " + stream.QuoteNames(names)
	case files[0].Flags&1 != 0:
		refusal.Cause = "is an encrypted zip archive"
	case files[0].Method != zip.Store && files[0].Method != zip.Deflate:
		refusal.Cause = "is a zip archive compressed with a method other than Deflate"
	default:
		if whole, err := listsAll(content, all, head); err != nil || whole {
			return files[0], err
		}
		refusal.Cause = "holds a file that its zip directory does not list, as when two archives are joined"
	}
	return nil, refusal
}

func listZip(listing *limitedDirectory, size int64) ([]*zip.File, error) {
	directory, err := zip.NewReader(listing, size)
	switch {
	case errors.Is(err, zip.ErrFormat): // The directory is the last thing in the file.
		return nil, io.ErrUnexpectedEOF
	case err != nil && !errors.Is(err, zip.ErrInsecurePath): // Nothing is extracted.
		return nil, err
	}
	listing.archive = nil
	directory.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser {
		return io.NopCloser(inflate.NewReader(r))
	})
	return directory.File, nil
}

// limitedDirectory stops a directory that is too long to hold, for as long as archive is set.
type limitedDirectory struct {
	io.ReaderAt
	archive *input
	read    int64
}

func (m *limitedDirectory) ReadAt(b []byte, offset int64) (int, error) {
	const cost = 8 // in memory, of each byte of a directory
	if m.archive != nil {
		if m.read += int64(len(b)); m.read*cost > m.archive.env.Budget.Reader() {
			return 0, &stream.ConnectorError{Place: m.archive.Name(), Cause: "is a zip archive of very many files, not of one table", Fix: unpackIt}
		}
	}
	return m.ReaderAt.ReadAt(b, offset)
}

// marksWorkbook knows a part of Office and of OpenDocument files.
func marksWorkbook(f *zip.File) bool {
	return slices.Contains([]string{"[content_types].xml", "xl/workbook.xml", "meta-inf/manifest.xml"}, strings.ToLower(zipPath(f)))
}

// isClutter knows folders, and what macOS adds to an archive.
func isClutter(f *zip.File) bool {
	name := zipPath(f)
	base := path.Base(name)
	return strings.HasSuffix(name, "/") || strings.HasPrefix(name, "__MACOSX/") || base == ".DS_Store" || strings.HasPrefix(base, "._")
}

// zipPath allows for the backslashes that some Windows programs write.
func zipPath(f *zip.File) string { return strings.ReplaceAll(f.Name, `\`, "/") }

// listsAll reports whether the archive has no further file before or after those in its directory.
func listsAll(content io.ReaderAt, files []*zip.File, head []byte) (bool, error) {
	const fixed = 30 // bytes of a file's header, which end in the lengths of the two parts that follow
	first, end := int64(math.MaxInt64), int64(0)
	for _, f := range files {
		at, err := f.DataOffset()
		if err != nil {
			return false, err
		}
		first, end = min(first, at), max(end, at+int64(f.CompressedSize64))
	}
	if len(head) < fixed || first != fixed+int64(binary.LittleEndian.Uint16(head[fixed-4:]))+int64(binary.LittleEndian.Uint16(head[fixed-2:])) {
		return false, nil
	}
	rest, err := io.ReadAll(io.NewSectionReader(content, end, packedBuffer))
	return !bytes.Contains(rest, []byte(zipMagic)), err
}

// member is the file in a zip archive, which it owns.
type member struct {
	archive *input
	file    *zip.File
}

func (m *member) Name() string     { return m.archive.Name() }
func (m *member) Once() bool       { return false }
func (m *member) Size() int64      { return int64(m.file.UncompressedSize64) }
func (m *member) Tag() string      { return "" }
func (m *member) Close() error     { return m.archive.Close() }
func (m *member) unchanged() error { return m.archive.after(nil) }

func (m *member) Random(context.Context) (io.ReaderAt, error) { return nil, nil }

func (m *member) Stream(ctx context.Context, _ bool) (io.ReadCloser, error) {
	m.archive.bind(ctx)
	r, err := m.file.Open()
	if err != nil {
		return nil, connectors.Unreadable(m.Name(), "zip", err)
	}
	return memberReader{r, m.Name()}, nil
}

type memberReader struct {
	io.ReadCloser
	name string
}

func (r memberReader) Read(b []byte) (int, error) {
	n, err := r.ReadCloser.Read(b)
	if err != nil && err != io.EOF { //nolint:errorlint // An error that only wraps EOF is no clean end.
		err = connectors.Unreadable(r.name, "zip", err)
	}
	return n, err
}
