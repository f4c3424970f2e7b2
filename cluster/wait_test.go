package cluster

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestWait(t *testing.T) {
	var (
		down  = Report{Problems: []string{"the API is down"}}
		short = Report{Reachable: true, Groups: []Group{{Role: controlPlane, Want: 1}}, Problems: []string{"short"}, Machines: []Machine{{Name: "cp1", Problem: "stuck"}}}
		whole = Report{Reachable: true, Matches: true}
		// hangs stands for a look that the deadline cuts short.
		hangs = Report{Problems: []string{"no answer"}}
	)
	for name, test := range map[string]struct {
		// looks goes on with its last.
		looks          []Report
		told, problems []string
	}{
		"the API comes late": {[]Report{down, down, short, short, whole}, []string{"the API is down", "control-plane: 0 of 1", "cp1: stuck"}, nil},
		"it never comes":     {[]Report{down}, []string{"the API is down", "the API is down"}, down.Problems},
		"it never answers":   {[]Report{hangs}, []string{"no answer"}, hangs.Problems},
		"it goes away": {
			[]Report{short, down}, []string{"control-plane: 0 of 1", "cp1: stuck", "the API is down", "the API is down"},
			[]string{"the API is down", "before that: control-plane: 0 of 1"},
		},
		"time runs out during a look": {[]Report{short, hangs}, []string{"control-plane: 0 of 1", "cp1: stuck"}, short.Problems},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
				defer cancel()
				var told []string
				looked := 0
				report := poll(ctx, func(ctx context.Context) Report {
					look := test.looks[min(looked, len(test.looks)-1)]
					if looked++; slices.Equal(look.Problems, hangs.Problems) {
						<-ctx.Done()
					}
					return look
				}, func(line string) { told = append(told, line) })
				if !slices.Equal(told, test.told) || !slices.Equal(report.Problems, test.problems) {
					t.Errorf("it told %q and ended with %q", told, report.Problems)
				}
			})
		})
	}
}
