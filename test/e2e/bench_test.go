//go:build e2e && linux

package e2e

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/joinery/joinery/test/internal/figures"
)

// The tests named TestBench measure. They fail only if something does not work, never on a figure.
var (
	runs        = flag.Int("bench.runs", 5, "how often to measure each thing")
	timelineSVG = flag.String("bench.svg", "", "where to draw the timelines of 3 + 2")
)

// figure prints a result, so that it can be found among the lab's lines.
func figure(format string, args ...any) { fmt.Printf("FIGURE "+format+"\n", args...) }

func TestBenchThreePlusTwo(t *testing.T) {
	timelines := compare(t, "3 + 2", shape{controlPlanes: 3}, together, byFirst, asDocumented, allAtOnce, embedded)
	if *timelineSVG != "" {
		if err := os.WriteFile(*timelineSVG, []byte(figures.SVG(timelines[:3])), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestBenchFivePlusTwo(t *testing.T) {
	compare(t, "5 + 2", shape{controlPlanes: 5}, together, asDocumented)
}

func TestBenchThrottled(t *testing.T) {
	compare(t, "3 + 2, throttled", shape{controlPlanes: 3, pulls: true}, together, asDocumented)
}

// turns says for each run which of so many ways to measure.
// Each round starts with another way, so that none always follows the same one.
func turns(ways int) []int {
	order := make([]int, ways**runs)
	for run := range order {
		order[run] = (run + run/ways) % ways
	}
	return order
}

// compare brings one shape up in each way in turn, and returns each way's median run. The first is set against the rest.
func compare(t *testing.T, title string, s shape, ways ...way) (typical []figures.Timeline) {
	t.Helper()
	seconds, timelines := make([]figures.Series, len(ways)), make([][]figures.Timeline, len(ways))
	for run, i := range turns(len(ways)) {
		ok := t.Run(fmt.Sprint(ways[i], " ", run/len(ways)+1), func(t *testing.T) {
			timeline := ways[i].bringUp(t, s)
			t.Log(timeline)
			seconds[i], timelines[i] = append(seconds[i], timeline.Seconds), append(timelines[i], timeline)
		})
		if !ok {
			t.FailNow()
		}
	}
	for i, w := range ways {
		if len(seconds[i]) == 0 {
			t.Skipf("nothing to compare: -run leaves out %s", w)
		}
		var busy, voting figures.Series
		for _, timeline := range timelines[i] {
			busy, voting = append(busy, timeline.Busy), append(voting, timeline.Voting)
		}
		figure("%s, %s, in seconds: %s; the cores are busy for %.1f", title, w, seconds[i], busy.Median())
		figure("%s, %s, from the last etcd starting to all serving: %s", title, w, voting)
		typical = append(typical, timelines[i][seconds[i].Typical()])
	}
	for i, w := range ways[1:] {
		figure("%s, %s against %s: %.2f", title, ways[0], w, seconds[0].Median()/seconds[i+1].Median())
	}
	for _, timeline := range typical {
		fmt.Println(timeline)
	}
	return typical
}
