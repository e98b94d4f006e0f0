//go:build !purego

package inflate

import "golang.org/x/sys/cpu"

// quickBMI2 is quickPortable with all of its state in registers.
//
//go:noescape
func quickBMI2(r *Reader)

func quickest() func(*Reader) {
	if cpu.X86.HasBMI2 {
		return quickBMI2
	}
	return quickPortable
}
