//go:build !amd64 || purego

package inflate

func quickest() func(*Reader) { return quickPortable }
