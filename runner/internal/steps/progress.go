package steps

import (
	"cmp"
	"context"
	"crypto/tls"
	"net/http"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/engine/report"
	"github.com/joinery/joinery/runner/internal/machine/host"
)

const (
	// flushLimit is many times what a write takes when the API is there.
	flushLimit = 2 * time.Second
	// lingerLimit is for a machine that stops while its cluster is still being founded.
	lingerLimit = 2 * time.Minute
)

// progressState is what it takes to publish progress.
type progressState struct {
	// beacon is nil until the secrets are at hand.
	beacon    *report.Beacon
	lastError event.Event
}

// Report passes a status, which must hold no secret, on to the cluster. It never blocks.
func (n *Node) Report(status engine.Status) {
	latest := event.Event{State: event.State(status.State), Step: status.Step, Message: status.Message, Advice: status.Advice}
	if status.IsFailure() {
		n.progress.lastError = latest
	}
	if !n.hasSecrets() {
		return
	}
	state := n.journal.State()
	hostname, _ := host.Name() // it only stands in until the name is settled
	record := progress.Record{
		ID: state.ID, BootID: n.bootID, Name: cmp.Or(state.Name, hostname, "unnamed"), Address: state.Address, Pool: n.plan.Pool,
		Event: latest,
	}
	if status.State != engine.StateDone {
		record.LastError = n.progress.lastError
	}
	if n.progress.beacon == nil {
		n.progress.beacon = report.Start(n.background, record, n.progressWriter())
	}
	n.progress.beacon.Set(record)
}

// progressWriter has a client of its own, so that its failures do not move the steps to another server.
func (n *Node) progressWriter() func(context.Context, progress.Record) error {
	api := kube.New(n.rest, n.routes)
	store := &report.Store{Leases: api, Nodes: api, OwnsNode: n.ownsNode}
	if n.isControlPlane() {
		return store.Write
	}
	config := n.ca.Trust()
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return n.dir.KubeletCert() }
	store.Nodes = kube.At(rest.New(config, ""), n.plan.Endpoint)
	return func(ctx context.Context, record progress.Record) error {
		err := store.Write(ctx, record)
		if record.State.Final() && rest.Code(err) == http.StatusUnauthorized && n.isFounded(ctx, n.plan.Endpoint) {
			return report.ErrShutOut
		}
		return err
	}
}

func (n *Node) ownsNode() bool {
	_, err := n.dir.KubeletCert()
	return n.journal.Passed(stepKubeletStart) && (err == nil || n.founds())
}

// Flush gives the cluster a moment to take the final status.
func (n *Node) Flush(ctx context.Context) {
	if b := n.progress.beacon; b != nil {
		b.Flush(ctx, flushLimit)
	}
}

// Linger goes on trying if [Node.Flush] was not enough, unless the only API server would be this machine's.
func (n *Node) Linger(ctx context.Context) {
	b := n.progress.beacon
	if b == nil || n.founds() && !n.journal.Passed(stepKubeletStart) {
		return
	}
	b.Flush(ctx, lingerLimit)
}
