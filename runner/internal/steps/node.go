package steps

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/internal/secrets/pki"
	"github.com/joinery/joinery/internal/secrets/redact"
	"github.com/joinery/joinery/runner/internal/addon"
	"github.com/joinery/joinery/runner/internal/machine/cri"
	"github.com/joinery/joinery/runner/internal/machine/host"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/protocol/claim"
	"github.com/joinery/joinery/runner/internal/protocol/founding"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
	"github.com/joinery/joinery/runner/internal/protocol/steady"
	"github.com/joinery/joinery/runner/plan"
)

// Node is this machine on its way into the cluster.
type Node struct {
	plan    *plan.Plan
	journal *journal.Journal
	log     *slog.Logger
	began   time.Time
	bootID  string

	dir      kubeadm.Dir
	etcdData host.EtcdData
	kubeadm  kubeadm.Kubeadm
	// apiPort is that of kubeadm's settings, which change while the beacon reads it.
	apiPort atomic.Pointer[string]
	// background lasts as long as the run.
	background context.Context

	// These are set once the secrets are at hand.
	ca *pki.Authority
	// rest has the role's credentials: the worker token, or a certificate from the CA.
	rest    *rest.Client
	api     *kube.Client
	etcd    *etcd.Client
	decider *founding.Decider

	// These are set by the identity step.
	name, address, providerID string
	nodeIPs                   []string
	claim                     *claim.Claim
	joiner                    *membership.Joiner

	// What this run has seen for itself. None of it is trusted across a restart.
	resuming, pulled, clusterSeen, nameFree, kubeletSeen, admitted bool
	// etcdEndpoint is a member of the external etcd that was healthy.
	etcdEndpoint string

	host     hostState
	progress progressState
	addons   *addon.Applier

	kubeletRestarted time.Time
	kubeletHurried   bool
	bootstrapRenewed time.Time
	kubeletPID       steady.Watch
	tokenRefused     steady.Watch
}

// New prepares a run, and changes nothing. Work that goes on between steps ends with ctx.
func New(ctx context.Context, p *plan.Plan, j *journal.Journal, log *slog.Logger, redactor redact.Redactor) (*Node, error) {
	n := &Node{plan: p, journal: j, log: log, began: time.Now(), background: ctx, dir: "/etc/kubernetes"}
	var err error
	if n.bootID, err = host.BootID(); err != nil {
		return nil, err
	}
	if n.founds() && j.Passed(stepPreflight) && p.Role != plan.FirstControlPlane {
		return nil, errors.New("this machine began to found a cluster and now has another role's plan; give it the first control plane's userdata again")
	}
	n.kubeadm.Redactor = redactor
	if err := n.readSettings(); err != nil {
		return nil, err
	}

	n.resuming = n.isControlPlane() && n.dir.HasEtcd() && j.Passed(stepKubeletStart)
	if p.SecretsFrom == nil {
		if err := n.useSecrets(p.Secrets); err != nil {
			return nil, fmt.Errorf("the plan's secrets are damaged (%w); generate the userdata again", err)
		}
	}
	return n, nil
}

func (n *Node) readSettings() (err error) {
	n.kubeadm.Settings, err = kubeadm.ReadSettings(n.plan.Kubeadm, n.founds() && n.plan.Role == plan.FirstControlPlane)
	n.apiPort.Store(new(n.kubeadm.Settings.APIPort))
	n.etcdData = host.EtcdData(n.kubeadm.Settings.EtcdDataDir)
	return err
}

func (n *Node) isControlPlane() bool { return n.plan.Role != plan.Worker }

// apiServerAt returns the host:port of the API server on a control plane.
func (n *Node) apiServerAt(host string) string {
	return net.JoinHostPort(host, *n.apiPort.Load())
}

func (n *Node) runtime() *cri.Client { return cri.New(n.kubeadm.Settings.CRISocket) }

// outcome says what a machine that is done has become.
func (n *Node) outcome() string {
	if n.isControlPlane() {
		return fmt.Sprintf("%s is a control plane of cluster %s", n.name, n.plan.Cluster)
	}
	return fmt.Sprintf("%s is a worker in pool %s of cluster %s", n.name, n.plan.Pool, n.plan.Cluster)
}

// Close gives up the claim on the node's name, and removes passing secrets.
func (n *Node) Close(ctx context.Context) {
	kubeadm.RemoveSecrets()
	if n.claim != nil && !n.founds() {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		n.claim.Release(ctx)
	}
}
