package spec

import (
	"fmt"
	"strings"
	"testing"
)

func TestPoolsCannotMultiplyTheSpecWithoutEnd(t *testing.T) {
	for name, shared := range map[string]string{
		"long text":     "cloudConfig: {runcmd: [" + strings.Repeat("a", 200<<10) + "]}",
		"many commands": "cloudConfig: {runcmd: [" + strings.Repeat("a, ", 1500) + "]}",
		"many hooks":    "hooks: {after: [&hook {run: a}, " + strings.Repeat("*hook, ", 500) + "]}",
	} {
		for pools, wantValid := range map[int]bool{100: true, 200: false} {
			source := shared + "\nworkers:\n"
			for i := range pools {
				source += fmt.Sprintf("- {name: pool-%d}\n", i)
			}
			s, problems := Parse(complete(source), "", nil)
			if wantValid != (s != nil) || !wantValid && !strings.Contains(problems[0].Message, "more than 200000 values or 32 MiB") {
				t.Errorf("%s, %d pools: got %v", name, pools, problems)
			}
		}
	}
}
