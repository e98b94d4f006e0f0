package command

import (
	"os"
	"regexp"
	"testing"
)

func TestReadmeShowsWhatItsCommandPrints(t *testing.T) {
	t.Chdir("../../..")
	readme, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	parts := regexp.MustCompile("(?s)go run ./cmd/rowdiff (.*?) +#.*?```text\n(.*?)```").FindSubmatch(readme)
	if parts == nil {
		t.Fatal("the README has no example")
	}
	if got, _ := call(t, string(parts[1]), exitDrift); got != string(parts[2]) {
		t.Errorf("the example prints\n%s", got)
	}
}
