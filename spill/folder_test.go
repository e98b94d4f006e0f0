package spill

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sync/errgroup"
)

// holdVariable makes the test binary a run that spills under the folder it names, and waits.
const holdVariable = "ROWDIFF_TEST_HOLD"

func TestMain(m *testing.M) {
	parent := os.Getenv(holdVariable)
	if parent == "" {
		os.Exit(m.Run())
	}
	folder, err := NewFolder(parent)
	if err == nil {
		_, err = folder.TempFile()
	}
	fmt.Println(err)
	_, _ = io.Copy(io.Discard, os.Stdin)
	runtime.KeepAlive(folder)
}

func usedFolder(t *testing.T, parent string) (folder *Folder, path string) {
	t.Helper()
	folder = newFolder(t, parent)
	file, err := folder.TempFile()
	check(t, err)
	check(t, file.Close())
	return folder, filepath.Dir(file.Name())
}

func TestFolderIsPrivateAndRemoved(t *testing.T) {
	parent := filepath.Join(t.TempDir(), "not", "there")
	folder, path := usedFolder(t, parent)
	info, err := os.Stat(path)
	if check(t, err); info.Mode().Perm() != 0o700 && runtime.GOOS != "windows" {
		t.Errorf("the mode is %v", info.Mode())
	}
	check(t, folder.Close())
	_, err = folder.TempFile()
	wantFailure(t, err, parent)
	wantEntries(t, parent, 0)
}

func TestParentThatIsAFile(t *testing.T) {
	parent := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(parent, nil, 0o600))
	_, err := NewFolder(parent)
	wantFailure(t, err, parent)
}

func TestOnlyAKilledRunsFolderIsRemoved(t *testing.T) {
	parent := t.TempDir()
	other := exec.CommandContext(t.Context(), os.Args[0])
	other.Env = append(os.Environ(), holdVariable+"="+parent)
	_, err := other.StdinPipe()
	check(t, err)
	out, err := other.StdoutPipe()
	check(t, err)
	check(t, other.Start())
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "<nil>\n" {
		t.Fatalf("the other run said %q", line)
	}
	_, own := usedFolder(t, parent)
	newFolder(t, parent)
	wantEntries(t, parent, 2)

	check(t, other.Process.Kill())
	_ = other.Wait() // It reports the kill.
	newFolder(t, parent)
	wantEntries(t, parent, 1)
	wantEntries(t, own, 2)
}

func TestUsersFolderWithALikeNameIsKept(t *testing.T) {
	parent := t.TempDir()
	chosen := filepath.Join(parent, folderPrefix+"2024")
	_, live := usedFolder(t, chosen)
	newFolder(t, parent)
	wantEntries(t, chosen, 1)
	wantEntries(t, live, 2)
}

func TestRunsThatStartTogetherKeepTheirFolders(t *testing.T) {
	parent := t.TempDir()
	oneRun := func() error {
		folder, err := NewFolder(parent)
		for i := 0; i < 3 && err == nil; i++ {
			var file *os.File
			if file, err = folder.TempFile(); err == nil {
				err = file.Close()
			}
		}
		if err != nil {
			return err
		}
		return folder.Close()
	}
	var group errgroup.Group
	group.SetLimit(4)
	for range 300 {
		group.Go(oneRun)
	}
	check(t, group.Wait())
	wantEntries(t, parent, 0)
}
