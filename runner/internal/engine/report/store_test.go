package report

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
)

var (
	errNotFound = &rest.Refusal{Code: http.StatusNotFound}
	errConflict = &rest.Refusal{Code: http.StatusConflict}
)

// cluster has compare-and-swap and a garbage collector.
type cluster struct {
	// leases is nil until there is a namespace.
	leases  map[string]kube.Lease
	nodes   map[string]string
	version int
}

func (c *cluster) Lease(_ context.Context, _, name string) (kube.Lease, error) {
	if lease, ok := c.leases[name]; ok {
		return lease, nil
	}
	return kube.Lease{}, errNotFound
}

func (c *cluster) SaveLease(_ context.Context, lease kube.Lease) (kube.Lease, error) {
	meta := &lease.Metadata
	switch {
	case c.leases == nil:
		return kube.Lease{}, errNotFound
	case c.leases[meta.Name].Metadata.ResourceVersion != meta.ResourceVersion:
		return kube.Lease{}, errConflict
	}
	c.version++
	if meta.ResourceVersion = strconv.Itoa(c.version); meta.UID == "" {
		meta.UID = meta.ResourceVersion
	}
	c.leases[meta.Name] = lease
	return lease, nil
}

func (c *cluster) DeleteLease(_ context.Context, gone kube.Lease) error {
	maps.DeleteFunc(c.leases, func(name string, lease kube.Lease) bool {
		return name == gone.Metadata.Name || slices.Contains(lease.Metadata.Owners, gone.AsOwner())
	})
	return nil
}

func (c *cluster) CreateNamespace(context.Context, string) error {
	c.leases = map[string]kube.Lease{}
	return nil
}

func (c *cluster) AnnotateNode(_ context.Context, name, _, value string) error {
	if _, ok := c.nodes[name]; !ok {
		return errNotFound
	}
	c.nodes[name] = value
	return nil
}

// records lists the machines that have a Lease.
func (c *cluster) records() string {
	var names []string
	for _, lease := range c.leases {
		if record, err := progress.Decode(lease.Metadata.Annotations[progress.Key]); err == nil {
			names = append(names, record.Name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// machine returns a function that writes the record of a new run.
func (c *cluster) machine(t *testing.T, name string, ownsNode *bool) func() {
	store := &Store{Leases: c, Nodes: c, OwnsNode: func() bool { return *ownsNode }}
	return func() {
		t.Helper()
		if err := store.Write(t.Context(), progress.Record{ID: strings.ToUpper(name), Name: name, Event: event.Event{State: event.Running}}); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRecordMovesToTheNode(t *testing.T) {
	c, owns := &cluster{nodes: map[string]string{"w1": "a twin's"}}, false
	c.machine(t, "w1", &owns)()
	if c.records() != "w1" || c.nodes["w1"] != "a twin's" {
		t.Fatalf("before its kubelet has a certificate: Leases %q, Nodes %q", c.records(), c.nodes)
	}

	owns, c.nodes = true, map[string]string{}
	restarted := c.machine(t, "w1", &owns)
	if restarted(); c.records() != "w1" {
		t.Fatalf("before it has registered: Leases %q", c.records())
	}

	c.nodes["w1"] = ""
	if restarted(); c.records() != "" || c.nodes["w1"] == "" {
		t.Errorf("once it has registered: Leases %q, Nodes %q", c.records(), c.nodes)
	}
}

func TestRecordsOfLostMachinesDoNotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &cluster{}
		stuck := c.machine(t, "stuck", new(false))
		for day := range 10 {
			c.machine(t, "day"+strconv.Itoa(day), new(false))()
			stuck()
			time.Sleep(24 * time.Hour)
		}
		if got := c.records(); got != "day8 day9 stuck" || len(c.leases) != 5 {
			t.Errorf("%d Leases are left, with the records of %s", len(c.leases), got)
		}
	})
}
