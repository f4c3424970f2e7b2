package spec

import (
	"fmt"
	"strings"
	"testing"
)

func TestPoolsCannotMultiplyTheCloudConfigWithoutEnd(t *testing.T) {
	for pools, wantValid := range map[int]bool{10: true, 100: false} {
		source := "cloudConfig: {runcmd: [" + strings.Repeat("a", 100<<10) + "]}\nworkers:\n"
		for i := range pools {
			source += fmt.Sprintf("- {name: pool-%d, cloudConfig: {timezone: UTC}}\n", i)
		}
		s, problems := Parse(complete(source), "")
		if wantValid != (s != nil) || !wantValid && !strings.Contains(problems[0].Message, "more than 8 MiB") {
			t.Errorf("%d pools: got %v", pools, problems)
		}
	}
}
