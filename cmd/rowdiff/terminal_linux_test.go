package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// openTerminal returns the two ends of a pseudo-terminal.
func openTerminal(t *testing.T) (screen, device *os.File) {
	t.Helper()
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		t.Skipf("no pseudo-terminals here: %v", err)
	}
	screen = os.NewFile(uintptr(fd), "screen")
	t.Cleanup(func() { check(t, screen.Close()) })
	check(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	check(t, err)
	device, err = os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(t, err)
	return screen, device
}

func TestOnATerminal(t *testing.T) {
	const erase, red = "\r\x1b[K", "\x1b[1;31m"
	for name, c := range map[string]struct {
		flags, variable string
		bar, colour     bool
	}{
		"by default": {"", "NO_COLOR=", true, true},
		"NO_COLOR":   {"", "NO_COLOR=1", true, false},
		"quiet":      {"--quiet", "NO_COLOR=", false, true},
		"dumb":       {"", "TERM=dumb", false, false},
	} {
		t.Run(name, func(t *testing.T) {
			terminal, device := openTerminal(t)
			screen := bufio.NewReader(terminal)
			p := newProcess(t, "- new.csv -k id "+c.flags)
			p.Stdout, p.Stderr, p.Env = device, device, append(p.Env, "TERM=xterm", c.variable)
			stdin := p.startWithStdin()
			check(t, device.Close())

			// The run waits for its input until the bar has been drawn, or has had time to be.
			if c.bar {
				_, err := screen.Peek(1)
				check(t, err)
			} else {
				time.Sleep(500 * time.Millisecond)
			}
			_, err := io.WriteString(stdin, "id,v\n1,before\n")
			check(t, err)
			check(t, stdin.Close())
			shown, _ := io.ReadAll(screen) // A terminal ends with an error, once its last user has gone.
			p.wantExit(1)

			got := string(shown)
			progress, report, _ := strings.Cut(got, "DRIFT")
			progress, coloured := strings.CutSuffix(progress, red)
			if drawn := strings.HasPrefix(progress, erase+"opening") && strings.HasSuffix(progress, erase); drawn != c.bar || !c.bar && progress != "" {
				t.Errorf("the report comes after %q", progress)
			}
			if coloured != c.colour || strings.Contains(report, "\x1b") != c.colour || !strings.Contains(report, `"before" → "after"`) {
				t.Errorf("got %q", got)
			}
		})
	}
}
