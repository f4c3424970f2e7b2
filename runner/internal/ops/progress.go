package ops

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/engine/report"
)

// FlushLimit is many times what it takes to write a record when the API is there.
const FlushLimit = 2 * time.Second

// Progress tells the cluster how the machine is getting on. It never holds an operation up for long.
type Progress struct {
	*report.Publisher
	env       Env
	lastError event.Event
}

// PublishProgress begins with an event, and goes on until ctx ends or a final one is written.
func (c *Cluster) PublishProgress(ctx context.Context, first event.Event) *Progress {
	e := c.env
	// A client of its own, so that its failures do not move the steps to another server.
	api := kube.New(c.Kube, c.routes)
	store := &report.Store{Leases: api, Nodes: api, OwnsNode: func() bool {
		_, err := e.Host.Kubernetes.KubeletCert()
		return e.Journal.Passed(journal.KubeletStart) && (err == nil || e.Founds())
	}}
	if !e.ControlPlane() {
		store.Nodes = c.AsKubelet()
	}
	p := &Progress{env: e}
	p.Publisher = report.Start(ctx, p.record(first), func(ctx context.Context, record progress.Record) error {
		err := store.Write(ctx, record)
		if !e.ControlPlane() && record.State.Final() && rest.Code(err) == http.StatusUnauthorized && c.IsFounded(ctx, e.Plan.Endpoint) {
			return report.ErrShutOut
		}
		return err
	})
	return p
}

// Report passes on an event, which must hold no secret. It never blocks.
func (p *Progress) Report(news event.Event) { p.Set(p.record(news)) }

func (p *Progress) record(news event.Event) progress.Record {
	e, state := p.env, p.env.Journal.State()
	if news.Kind == event.Failed {
		p.lastError = news
	} else if news.State == event.Done {
		p.lastError = event.Event{}
	}
	if state.Name == "" {
		// These stand in until the identity is settled, so that the record replaces that of a journal that was lost.
		state.Name = cmp.Or(e.Host.Hostname(), "unnamed")
		state.Address, _ = e.Host.Network.Address(e.Plan.Identity, e.Family(), e.Plan.Endpoint)
	}
	return progress.Record{
		ID: state.ID, BootID: e.Host.BootID(), Name: state.Name, Address: state.Address, Pool: e.Plan.Pool,
		Event: news, LastError: p.lastError,
	}
}
