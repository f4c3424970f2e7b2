package kubeadm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/runner/plan"
)

// Settings are the values in the plan's kubeadm documents that the runner needs too.
type Settings struct {
	// APIPort is where every control plane's API server listens.
	APIPort     string
	EtcdDataDir string
	// ExternalEtcd has no endpoints if etcd runs on the control planes.
	ExternalEtcd etcd.External
	// EtcdPrefix is where the API server keeps its keys. Only a machine that may found is told.
	EtcdPrefix string
	// CRISocket is empty if kubeadm is to find it.
	CRISocket string
	// PullPolicy is Always, IfNotPresent or Never.
	PullPolicy string

	skipPhases, ignoredChecks []string
}

// ReadSettings finds them, for a machine that founds or for one that joins.
func ReadSettings(docs plan.Kubeadm, founds bool) (Settings, error) {
	type endpoint struct{ BindPort int }
	var node struct {
		NodeRegistration struct {
			CRISocket, ImagePullPolicy string
			IgnorePreflightErrors      []string
		}
		LocalAPIEndpoint endpoint
		ControlPlane     struct{ LocalAPIEndpoint endpoint }
		SkipPhases       []string
	}
	var cluster struct {
		Etcd struct {
			Local struct {
				DataDir   string
				ExtraArgs []argument
			}
			External etcd.External
		}
		APIServer struct{ ExtraArgs []argument }
	}
	doc := docs.Join
	if founds {
		doc = docs.Init
	}
	if err := errors.Join(json.Unmarshal(doc, &node), json.Unmarshal(docs.Cluster, &cluster)); err != nil {
		return Settings{}, fmt.Errorf("the plan's kubeadm configuration is damaged: %w", err)
	}
	prefix := "/registry"
	for _, arg := range cluster.APIServer.ExtraArgs {
		if arg.Name == "etcd-prefix" {
			prefix = path.Join("/", arg.Value)
		}
	}
	return Settings{
		ExternalEtcd:  cluster.Etcd.External,
		EtcdPrefix:    strings.TrimSuffix(prefix, "/"),
		APIPort:       strconv.Itoa(cmp.Or(node.LocalAPIEndpoint.BindPort, node.ControlPlane.LocalAPIEndpoint.BindPort, 6443)),
		EtcdDataDir:   cmp.Or(cluster.Etcd.Local.DataDir, "/var/lib/etcd"),
		CRISocket:     node.NodeRegistration.CRISocket,
		PullPolicy:    cmp.Or(node.NodeRegistration.ImagePullPolicy, "IfNotPresent"),
		skipPhases:    node.SkipPhases,
		ignoredChecks: node.NodeRegistration.IgnorePreflightErrors,
	}, nil
}

// Ignores reports whether the user has kubeadm go on past a preflight check.
func (s Settings) Ignores(check string) bool {
	return slices.ContainsFunc(s.ignoredChecks, func(ignored string) bool {
		return strings.EqualFold(ignored, check) || strings.EqualFold(ignored, "all")
	})
}

// EtcdDirCheck names the preflight check that fails on a new volume's lost+found,
// unless the user already has kubeadm ignore every check.
func (s Settings) EtcdDirCheck() []string {
	if s.Ignores("all") {
		return nil
	}
	return []string{"DirAvailable-" + strings.ReplaceAll(s.EtcdDataDir, "/", "-")}
}
