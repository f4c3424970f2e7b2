//go:build e2e && linux

package e2e

import (
	"regexp"
	"time"

	"github.com/joinery/joinery/test/internal/figures"
	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// marks are the console lines that begin a span. Its name is the first group, if there is one.
var marks = []struct {
	pattern  *regexp.Regexp
	name     string
	activity figures.Activity
}{
	{regexp.MustCompile(`joinery: (identity|host|images): started`), "", figures.Host},
	{regexp.MustCompile(`joinery: (decide|agree|open|cluster): started`), "", figures.Waiting},
	{regexp.MustCompile(`joinery: join-etcd: started`), "queue", figures.Waiting},
	{regexp.MustCompile(`joinery: join-etcd: took the lock`), "lock", figures.Etcd},
	{regexp.MustCompile(`joinery: (api-server): started`), "", figures.APIServer},
	{regexp.MustCompile(`joinery: ([a-z-]+): started`), "", figures.Kubeadm},
	{regexp.MustCompile(userdata.PlainBooted), "turn", figures.Waiting},
	{regexp.MustCompile(userdata.PlainBegan), "kubeadm", figures.Kubeadm},
}

var lastMark = regexp.MustCompile("joinery: done: |" + userdata.PlainEnded)

// spans reads a machine's timeline off its console.
func spans(console []lab.Line, poweredOn time.Time) []figures.Span {
	all := []figures.Span{{Name: "boot", Activity: figures.Boot}}
	for _, line := range console {
		now := line.Time.Sub(poweredOn).Seconds()
		if all[len(all)-1].To = now; lastMark.MatchString(line.Text) {
			break
		}
		for _, mark := range marks {
			if match := mark.pattern.FindStringSubmatch(line.Text); match != nil {
				all = append(all, figures.Span{Name: append(match, mark.name)[1], Activity: mark.activity, From: now})
				break
			}
		}
	}
	return all
}
