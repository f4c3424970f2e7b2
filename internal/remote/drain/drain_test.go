package drain

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
)

type cluster struct {
	pods     []kube.Pod
	refusals map[string]int
	cordoned bool
	evicted  []string
}

func (c *cluster) Cordon(context.Context, string) error { c.cordoned = true; return nil }
func (c *cluster) PodsOn(context.Context, string) ([]kube.Pod, error) {
	return slices.Clone(c.pods), nil
}

func (c *cluster) Evict(_ context.Context, pod kube.Pod) error {
	if code := c.refusals[pod.Metadata.Name]; code != 0 || !c.cordoned {
		return &rest.Refusal{Code: code, Message: "refused"}
	}
	c.evicted = append(c.evicted, pod.Metadata.Name)
	c.pods[slices.IndexFunc(c.pods, func(p kube.Pod) bool { return p.Metadata.UID == pod.Metadata.UID })].Metadata.Deleted = "now"
	return nil
}

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestDrain(t *testing.T) {
	c := &cluster{refusals: map[string]int{"guarded": http.StatusTooManyRequests, "web": http.StatusInternalServerError}, pods: parse[[]kube.Pod](t, `[
		{"metadata": {"uid": "1", "name": "web", "ownerReferences": [{"kind": "DaemonSet"}, {"kind": "ReplicaSet", "controller": true}]}},
		{"metadata": {"uid": "2", "name": "guarded"}},
		{"metadata": {"uid": "3", "name": "agent", "ownerReferences": [{"kind": "DaemonSet", "controller": true}]}},
		{"metadata": {"uid": "4", "name": "etcd", "annotations": {"kubernetes.io/config.mirror": "x"}}},
		{"metadata": {"uid": "5", "name": "job"}, "status": {"phase": "Succeeded"}}]`)}
	d := Drainer{API: c, Log: slog.New(slog.DiscardHandler)}
	expect := func(node kube.Node, want string) {
		t.Helper()
		if err := d.Attempt(t.Context(), node); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %q", err, want)
		}
	}
	var node kube.Node
	expect(node, "refused (HTTP 500)")
	delete(c.refusals, "web")
	expect(node, "a disruption budget to allow the eviction of /guarded")
	clear(c.refusals)
	expect(node, "/web, /guarded to end")
	expect(parse[kube.Node](t, `{"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}}`), "")

	c.pods = append(c.pods[2:], parse[kube.Pod](t, `{"metadata": {"uid": "6", "name": "tolerates-the-cordon"}}`))
	expect(node, "")
	if !slices.Equal(c.evicted, []string{"web", "guarded"}) {
		t.Errorf("evicted %q", c.evicted)
	}
}

func TestOwns(t *testing.T) {
	for status, want := range map[string]bool{
		`{"nodeInfo": {"bootID": "now"}, "addresses": [{"type": "InternalIP", "address": "other"}]}`:   true,
		`{"nodeInfo": {"bootID": "before"}, "addresses": [{"type": "InternalIP", "address": "mine"}]}`: true,
		`{"nodeInfo": {"bootID": "before"}, "addresses": [{"type": "Hostname", "address": "w1"}]}`:     true,
		`{"nodeInfo": {"bootID": "twin"}, "addresses": [{"type": "InternalIP", "address": "other"}]}`:  false,
	} {
		if Owns(parse[kube.Node](t, `{"status": `+status+`}`), "now", func(address string) bool { return address == "mine" }) != want {
			t.Errorf("%s: want %t", status, want)
		}
	}
}
