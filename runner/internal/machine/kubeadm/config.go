// Package kubeadm runs kubeadm phase by phase, and looks after the files that it leaves.
package kubeadm

import (
	"bytes"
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
	// EtcdPrefix is where the API server keeps its keys. Only the first control plane is told.
	EtcdPrefix string
	// CRISocket is empty if kubeadm is to find it.
	CRISocket string
	// PullPolicy is Always, IfNotPresent or Never.
	PullPolicy string

	skipPhases []string
	ignoresAll bool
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
			Local    struct{ DataDir string }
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
		ExternalEtcd: cluster.Etcd.External,
		EtcdPrefix:   strings.TrimSuffix(prefix, "/"),
		APIPort:      strconv.Itoa(cmp.Or(node.LocalAPIEndpoint.BindPort, node.ControlPlane.LocalAPIEndpoint.BindPort, 6443)),
		EtcdDataDir:  cmp.Or(cluster.Etcd.Local.DataDir, "/var/lib/etcd"),
		CRISocket:    node.NodeRegistration.CRISocket,
		PullPolicy:   cmp.Or(node.NodeRegistration.ImagePullPolicy, "IfNotPresent"),
		skipPhases:   node.SkipPhases,
		ignoresAll: slices.ContainsFunc(node.NodeRegistration.IgnorePreflightErrors, func(check string) bool {
			return strings.EqualFold(check, "all")
		}),
	}, nil
}

// EtcdDirCheck names the preflight check that fails on a new volume's lost+found,
// unless the user already has kubeadm ignore every check.
func (s Settings) EtcdDirCheck() []string {
	if s.ignoresAll {
		return nil
	}
	return []string{"DirAvailable-" + strings.ReplaceAll(s.EtcdDataDir, "/", "-")}
}

// Node is what makes a role's configuration one machine's.
type Node struct {
	Name string
	// Address is set on a control plane.
	Address string
	// IPs and ProviderID, if set, go to the kubelet.
	IPs        []string
	ProviderID string
	// IgnoreChecks names preflight checks that the runner has made in a better way.
	IgnoreChecks []string
}

type argument struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (n Node) register(d *document) {
	d.set(n.Name, "nodeRegistration", "name")
	// Otherwise the kubelet follows the hostname, which may change on the next boot.
	d.add(argument{"hostname-override", n.Name}, "nodeRegistration", "kubeletExtraArgs")
	offer(d, argument{"node-ip", strings.Join(n.IPs, ",")})
	offer(d, argument{"provider-id", n.ProviderID})
	for _, check := range n.IgnoreChecks {
		d.add(check, "nodeRegistration", "ignorePreflightErrors")
	}
}

// offer gives the kubelet an argument, unless it is empty or the user has set it.
func offer(d *document, arg argument) {
	var config struct {
		NodeRegistration struct{ KubeletExtraArgs []argument }
	}
	_ = json.Unmarshal(d.raw, &config) // add reports a wrong shape
	users := func(a argument) bool { return strings.ReplaceAll(a.Name, "_", "-") == arg.Name }
	if arg.Value != "" && !slices.ContainsFunc(config.NodeRegistration.KubeletExtraArgs, users) {
		d.add(arg, "nodeRegistration", "kubeletExtraArgs")
	}
}

// WithEndpoint returns a ClusterConfiguration with the endpoint set.
func WithEndpoint(cluster json.RawMessage, endpoint string) (json.RawMessage, error) {
	d := document{raw: cluster}
	d.set(endpoint, "controlPlaneEndpoint")
	return d.raw, d.err
}

// WithEtcdEndpoint returns a ClusterConfiguration that knows one member of its external etcd.
func WithEtcdEndpoint(cluster json.RawMessage, endpoint string) json.RawMessage {
	d := document{raw: cluster}
	d.set([]string{endpoint}, "etcd", "external", "endpoints") // ReadSettings has checked the shape
	return d.raw
}

// InitConfig returns the configuration for `kubeadm init`. It holds the worker token.
// An external etcd has no etcdToken.
func InitConfig(docs plan.Kubeadm, node Node, workerToken, etcdToken string) ([]byte, error) {
	first := document{raw: docs.Init}
	node.register(&first)
	first.set(node.Address, "localAPIEndpoint", "advertiseAddress")
	first.edit([]string{"bootstrapTokens"}, func(old json.RawMessage) (any, error) {
		var tokens []json.RawMessage
		if err := unmarshal(old, &tokens); err != nil || len(tokens) != 1 {
			return nil, errors.New("expected one token")
		}
		token := document{raw: tokens[0]}
		token.set(workerToken, "token")
		return []json.RawMessage{token.raw}, token.err
	})

	cluster := document{raw: docs.Cluster}
	if etcdToken != "" {
		cluster.add(argument{"initial-cluster-token", etcdToken}, "etcd", "local", "extraArgs")
	}

	all := [][]byte{first.raw, cluster.raw}
	for _, doc := range [][]byte{docs.Kubelet, docs.KubeProxy} {
		if len(doc) > 0 {
			all = append(all, doc)
		}
	}
	return stream(all...), errors.Join(first.err, cluster.err)
}

// JoinConfig returns the configuration for `kubeadm join`, which finds the cluster through [DiscoveryFile].
func JoinConfig(docs plan.Kubeadm, node Node) ([]byte, error) {
	join := document{raw: docs.Join}
	node.register(&join)
	join.set(DiscoveryFile, "discovery", "file", "kubeConfigPath")
	if node.Address != "" {
		join.set(node.Address, "controlPlane", "localAPIEndpoint", "advertiseAddress")
		// The cap on a hold of the lock decides how long a learner may take, not kubeadm.
		join.edit([]string{"timeouts", "etcdAPICall"}, func(users json.RawMessage) (any, error) {
			if len(users) > 0 {
				return users, nil
			}
			return "10m0s", nil
		})
	}
	return stream(join.raw), join.err
}

// stream makes a YAML stream of JSON documents. The first marker keeps a reader
// from taking the whole file for JSON.
func stream(docs ...[]byte) []byte {
	var out bytes.Buffer
	for _, doc := range docs {
		fmt.Fprintf(&out, "---\n%s\n", doc)
	}
	return out.Bytes()
}
