package spec

import (
	"net/url"
	"slices"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// clusterKeys are the files that the runner writes from the secrets.
var clusterKeys = []string{"ca.crt", "ca.key", "front-proxy-ca.crt", "front-proxy-ca.key", "sa.key", "sa.pub"}

// ExternalEtcd reports whether etcd runs somewhere other than on the control planes.
func (s *Spec) ExternalEtcd() bool { return s.Kubeadm.Cluster.Etcd.External != nil }

func checkExternalEtcd(s *Spec, top yamldoc.Place) {
	if !s.ExternalEtcd() {
		return
	}
	etcd, external := top.At("kubeadm", "clusterConfiguration", "etcd"), s.Kubeadm.Cluster.Etcd.External
	at := etcd.At("external")
	if etcd.At("local").Exists() {
		etcd.At("local").KeyErrorf("local and external exclude each other; keep one")
	}
	if dead := top.At("controlPlane", "removeDeadAfter"); dead.Exists() {
		dead.KeyWarnf("the runner never changes the members of an external etcd; remove it")
	}
	if len(external.Endpoints) == 0 {
		at.At("endpoints").Errorf("required; list etcd's client URLs, such as [https://192.0.2.31:2379]")
	}
	if (external.CertFile == "") != (external.KeyFile == "") || external.CertFile != "" && external.CAFile == "" {
		at.Errorf("kubeadm takes certFile and keyFile only together, and with caFile; give all three")
	}
	for _, file := range [][2]string{{"caFile", external.CAFile}, {"certFile", external.CertFile}, {"keyFile", external.KeyFile}} {
		if place := at.At(file[0]); file[1] != "" {
			checkAbsolute(place, file[1])
			if slices.ContainsFunc(clusterKeys, func(name string) bool { return file[1] == "/etc/kubernetes/pki/"+name }) {
				place.Errorf("the runner writes the cluster's own key or certificate there; choose a path such as /etc/kubernetes/pki/etcd/ca.crt")
			}
		}
	}
	for i, endpoint := range external.Endpoints {
		parsed, err := url.Parse(endpoint)
		switch place := at.At("endpoints").Index(i); {
		case err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http":
			place.Errorf("expected a URL such as https://192.0.2.31:2379, found %q", endpoint)
		case parsed.Scheme == "http" && external.CertFile != "":
			place.Errorf("kubeadm takes a client certificate only with https; change the scheme")
		case parsed.Scheme == "http":
			place.Warnf("every Secret of the cluster would cross the network in the clear; use https")
		}
	}
}
