// Package kubevip describes the static pod that keeps a virtual IP on one of the control planes.
package kubevip

import (
	"encoding/json"
	"slices"
	"strings"
)

const (
	// ManifestPath is where the kubelet finds the pod.
	ManifestPath = "/etc/kubernetes/manifests/kube-vip.yaml"
	// Admin is the kubeconfig that kube-vip runs on for good, and where it looks for any.
	Admin = "/etc/kubernetes/admin.conf"
	// SuperAdmin serves on the founder, until kubeadm has given Admin its rights.
	SuperAdmin = "/etc/kubernetes/super-admin.conf"
)

// Settings make the pod one machine's.
type Settings struct {
	Image, PullPolicy string
	// Address is the virtual IP, and Interface where it goes.
	Address, Interface string
	// Node is the machine's name, and Host and Port those of its own API server.
	Node, Host, Port string
	Kubeconfig       string
}

// Manifest returns the static pod, in JSON.
func (s Settings) Manifest() ([]byte, error) {
	prefix := "32"
	if strings.Contains(s.Address, ":") {
		prefix = "128"
	}
	c := container{
		Name: "kube-vip", Image: s.Image, PullPolicy: s.PullPolicy,
		Args: []string{"manager", "--prometheusHTTPServer="},
		Env: []variable{
			{"address", s.Address}, {"vip_subnet", prefix}, {"vip_interface", s.Interface}, {"vip_arp", "true"},
			{"port", s.Port}, {"vip_nodename", s.Node}, {"cp_enable", "true"}, {"cp_namespace", "kube-system"},
			{"vip_leaderelection", "true"}, {"vip_leasename", "plndr-cp-lock"},
			// kube-vip exits when it loses its lease, and its own 5, 3 and 1 do not outlast an election in etcd.
			{"vip_leaseduration", "15"}, {"vip_renewdeadline", "10"}, {"vip_retryperiod", "2"},
		},
		Mounts: []mount{{Name: "kubeconfig", Path: Admin, ReadOnly: true}},
	}
	c.Security.Capabilities.Add, c.Security.Capabilities.Drop = []string{"NET_ADMIN", "NET_RAW"}, []string{"ALL"}

	pod := Pod{APIVersion: "v1", Kind: "Pod"}
	pod.Metadata.Name, pod.Metadata.Namespace = "kube-vip", "kube-system"
	pod.Spec = podSpec{
		HostNetwork: true, Priority: 2000001000, PriorityClass: "system-node-critical",
		// kube-vip reaches the API under this name, since it cannot wait for its own address.
		HostAliases: []hostAlias{{IP: s.Host, Names: []string{"kubernetes"}}},
		Containers:  []container{c},
		Volumes:     []volume{{Name: "kubeconfig", HostPath: hostPath{Path: s.Kubeconfig, Type: "File"}}},
	}
	return json.MarshalIndent(pod, "", "  ")
}

// MirrorPath is where the API shows a Node's pod.
func MirrorPath(node string) string { return "/api/v1/namespaces/kube-system/pods/kube-vip-" + node }

// Settled reports whether a mirror pod runs, and has been handed over to [Admin].
func (p Pod) Settled() bool {
	handedOver := slices.ContainsFunc(p.Spec.Volumes, func(v volume) bool { return v.HostPath.Path == Admin })
	return handedOver && len(p.Status.Containers) > 0 && p.Status.Containers[0].Ready
}
