//go:build !unix

package file

import "os"

func versionOf(file *os.File) (version, error) {
	info, err := file.Stat()
	if err != nil {
		return version{}, err
	}
	return version{size: info.Size(), modified: info.ModTime().UnixNano()}, nil
}
