//go:build !linux

package stream

import "os"

func cachesHoles(*os.File) bool { return false }

func cachePages(*os.File, int64, int) {}
