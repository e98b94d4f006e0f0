package command

import "testing"

func TestValidateCommand(t *testing.T) {
	inFolder(t, map[string]string{
		"veridelta.yaml": "source: {path: old.csv}\ntarget: {path: '${ROWDIFF_UNSET}'}\nprimary_keys: [id]\n",
		"keys.yaml":      "source: {path: old.csv}\ntarget: {path: '-'}\nprimary_keys: [\"\\e[2J\"]\n",
	})
	for _, c := range []struct {
		line           string
		status         int
		stdout, stderr string
	}{
		{"validate", 1, "error: veridelta.yaml:2: target.path uses the environment variable ROWDIFF_UNSET", ""},
		{"validate --allow-missing-env", 0, "veridelta.yaml is valid, with 1 warning\n", ""},
		{"validate -c keys.yaml --json", 0, `"valid": true`, ""},
		{"validate -c keys.yaml --schemas", 1, `error: keys.yaml:3: the key column "\x1b[2J" is not in the source`, ""},
		{"validate -c absent.yaml", 1, "error: absent.yaml: cannot read the configuration", ""},
		{"validate keys.yaml", 2, "", "write -c keys.yaml"},
		{"mcp --root absent", 2, "", "--root absent cannot be used"},
		{"mcp --root old.csv", 2, "", "is not a folder"},
		{"mcp --max-rows -1", 2, "", "cannot be negative"},
		{"completion csh", 2, "", "one of bash, zsh, fish"},
	} {
		stdout, stderr := call(t, c.line, c.status)
		wantText(t, stdout, c.stdout)
		wantText(t, stderr, c.stderr)
	}
}
