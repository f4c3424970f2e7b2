package display

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/joinery/joinery/internal/node/event"
)

var sample = []*row{
	{Event: Event{Host: "cp1", Role: "control-plane", Event: event.Event{State: event.Done, Message: "cp1 is a control plane of cluster demo"}}, Seconds: 31},
	{Event: Event{Host: "cp2", Role: "control-plane", Event: event.Event{State: event.Running, Step: "join-etcd", Message: "waiting for the lock, held by cp3"}}},
	{Event: Event{Host: "w1", Role: "worker-a", Event: event.Event{State: Failed, Step: "host", Message: "kubeadm is too old", Advice: "install a newer one"}}, Seconds: 4},
}

func text(lines []line) (out string) {
	for _, l := range lines {
		out += "\n" + strings.TrimRight(l.render(false), " ")
	}
	return out
}

func TestLayouts(t *testing.T) {
	const elapsed = 75 * time.Second
	for want, got := range map[string][]line{
		`
cp1  control-plane   0:31  done                cp1 is a control plane of cluster demo
cp2  control-plane   1:15  join-etcd           waiting for the lock, held by cp3
w1   worker-a        0:04  failed              host: kubeadm is too old`: frame(sample, elapsed, 120, 24),
		`
cp1   0:31  done
  cp1 is a control plane o...
cp2   1:15  join-etcd
  waiting for the lock, he...
w1    0:04  failed
  host: kubeadm is too old`: frame(sample, elapsed, 30, 24),
		`
w1    0:04  failed  host: kubeadm is...
and 2 more: 1 done, 1 running`: frame(sample, elapsed, 40, 3),
		`
w1   0:04  failed
    host: kubeadm is
    too old
    install a newer
    one`: table(sample[2:], 20),
	} {
		if text(got) != want {
			t.Errorf("got%s\nwant%s", text(got), want)
		}
	}
}

func TestFrameFitsAnyTerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var rows []*row
		for range rapid.IntRange(0, 40).Draw(t, "hosts") {
			r := *rapid.SampledFrom(sample).Draw(t, "row")
			r.Host = strings.Repeat("h", rapid.IntRange(1, 70).Draw(t, "name"))
			rows = append(rows, &r)
		}
		width, height := rapid.IntRange(1, 200).Draw(t, "width"), rapid.IntRange(3, 60).Draw(t, "height")
		lines := frame(rows, time.Hour, width, height)
		for _, l := range lines {
			if len(l.render(false)) >= width || len(lines) >= height {
				t.Fatalf("%d x %d cannot hold%s", width, height, text(lines))
			}
		}
	})
}

func TestPlainLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stdout, stderr strings.Builder
		b := New(&stdout, &stderr, false)
		for second := range 17 {
			b.Update(Event{Host: "cp1", Role: "control-plane", Event: event.Event{State: event.Running, Step: "join-etcd", Message: fmt.Sprintf("held for %ds", second)}})
			time.Sleep(time.Second)
		}
		b.suspend(func() {
			b.Update(Event{Host: "cp1", Role: "control-plane", Event: event.Event{State: Failed, Step: "verify", Message: "a\x1b[2J\nb", Advice: "mend it"}})
			stderr.WriteString("a question\n")
		})
		b.Finish(Summary{Kubeconfig: "demo.kubeconfig"})
		const want = ` 0:00 cp1: join-etcd: held for 0s
 0:15 cp1: join-etcd: held for 15s
a question
 0:17 cp1: failed: verify: a [2J b
--
cp1  control-plane   0:17  failed  verify: a [2J b
    mend it

Hosts: 1 failed
Kubeconfig: demo.kubeconfig
`
		if got := stderr.String() + "--\n" + stdout.String(); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	})
}

func TestJSON(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stdout, stderr strings.Builder
		b := New(&stdout, &stderr, true)
		time.Sleep(1500 * time.Millisecond)
		b.Update(sample[2].Event)
		b.Update(sample[2].Event)
		b.Finish(Summary{Message: "not done: w1"})
		const (
			host = `"host":"w1","role":"worker-a","state":"failed","step":"host","message":"kubeadm is too old","advice":"install a newer one","seconds":1.5`
			want = `{"type":"host","time":"2000-01-01T00:00:01.5Z",` + host + "}\n" +
				`{"type":"summary","time":"2000-01-01T00:00:01.5Z","ok":false,"message":"not done: w1","kubeconfig":"","hosts":[{` + host + "}]}\n"
		)
		if stdout.String() != want || stderr.Len() > 0 {
			t.Errorf("got\n%s%swant\n%s", &stdout, &stderr, want)
		}
	})
}
