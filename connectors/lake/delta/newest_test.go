package delta

import (
	"fmt"
	"testing"
)

func TestStagedCommits(t *testing.T) {
	for folder, feature := range map[string]string{"_commits": "coordinatedCommits-preview", "_staged_commits": "managedCommit-preview"} {
		c := craft(t)
		staged := func(version int) string {
			return fmt.Sprintf("_delta_log/%s/%020d.3a0d65cd-4056-49b8-937b-95f9e3ee90e5.json", folder, version)
		}
		protocol := fmt.Sprintf(`{"protocol":{"minReaderVersion":1,"minWriterVersion":7,"writerFeatures":[%q]}}`, feature)
		c.commit(0, protocol, columns(idColumn, ""), add("a", c.data("a", 1), ""))
		second := add("b", c.data("b", 2), "")
		c.put(staged(1), second)
		c.refuses(-1, "staged commits after version 0")
		c.want(0, "[[1]]")

		c.commit(1, second)
		c.want(-1, "[[1] [2]]")
	}
}

func TestRedirectedTable(t *testing.T) {
	c := craft(t)
	c.commit(0, features(), columns(idColumn, `,"configuration":{"delta.redirectWriterOnly-preview":"{}"}`), add("a", c.data("a", 1), ""))
	c.refuses(-1, "is redirected")
	c.want(0, "[[1]]")
}
