package kube

import (
	"context"
	"net/http"
	"net/url"

	"github.com/joinery/joinery/runner/internal/rest"
)

const (
	// LeaseGroup is the API group of Leases.
	LeaseGroup = "coordination.k8s.io"
	// NodeLeaseNamespace holds the kubelets' heartbeats.
	NodeLeaseNamespace = "kube-node-lease"
)

// IsNotFound reports whether an object does not exist.
func IsNotFound(err error) bool { return rest.Code(err) == http.StatusNotFound }

// IsConflict reports whether somebody else changed or created the object first.
func IsConflict(err error) bool { return rest.Code(err) == http.StatusConflict }

func get[T any](ctx context.Context, c *Client, path string) (T, error) {
	var object T
	err := c.Do(ctx, http.MethodGet, path, nil, &object)
	return object, err
}

// Ready reports whether the API server is ready to serve.
func (c *Client) Ready(ctx context.Context) error {
	return c.Do(ctx, http.MethodGet, "/readyz", nil, nil)
}

// Version returns the API server's version, such as v1.34.3.
func (c *Client) Version(ctx context.Context) (string, error) {
	info, err := get[struct {
		GitVersion string `json:"gitVersion"`
	}](ctx, c, "/version")
	return info.GitVersion, err
}

// Node reads a Node.
func (c *Client) Node(ctx context.Context, name string) (Node, error) {
	return get[Node](ctx, c, "/api/v1/nodes/"+url.PathEscape(name))
}

// LabelNode adds labels to a Node.
func (c *Client) LabelNode(ctx context.Context, name string, labels map[string]string) error {
	return c.Do(ctx, http.MethodPatch, "/api/v1/nodes/"+url.PathEscape(name), Object{Meta{Labels: labels}}, nil)
}

// UnlabelNode takes a label off a Node.
func (c *Client) UnlabelNode(ctx context.Context, name, key string) error {
	patch := map[string]map[string]map[string]*string{"metadata": {"labels": {key: nil}}}
	return c.Do(ctx, http.MethodPatch, "/api/v1/nodes/"+url.PathEscape(name), patch, nil)
}

// AnnotateNode sets one annotation of a Node.
func (c *Client) AnnotateNode(ctx context.Context, name, key, value string) error {
	return c.Do(ctx, http.MethodPatch, "/api/v1/nodes/"+url.PathEscape(name), Object{Meta{Annotations: map[string]string{key: value}}}, nil)
}

const clusterInfo = "/api/v1/namespaces/kube-public/configmaps/cluster-info"

// ClusterInfo reads the one ConfigMap that anybody may read.
func (c *Client) ClusterInfo(ctx context.Context) (ConfigMap, error) {
	return get[ConfigMap](ctx, c, clusterInfo)
}

// PatchClusterInfo changes it.
func (c *Client) PatchClusterInfo(ctx context.Context, patch ConfigMap) error {
	return c.Do(ctx, http.MethodPatch, clusterInfo, patch, nil)
}

// APIServerHosts returns the hosts whose API servers are serving.
func (c *Client) APIServerHosts(ctx context.Context) ([]string, error) {
	slice, err := get[struct {
		Endpoints []struct {
			Addresses []string `json:"addresses"`
		} `json:"endpoints"`
	}](ctx, c, "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes")
	if IsNotFound(err) {
		return nil, nil // publishing them can be turned off
	}
	var hosts []string
	for _, endpoint := range slice.Endpoints {
		hosts = append(hosts, endpoint.Addresses...)
	}
	return hosts, err
}

// EtcdHosts returns the hosts that have, or had, an etcd pod.
func (c *Client) EtcdHosts(ctx context.Context) ([]string, error) {
	pods, err := get[struct {
		Items []Object `json:"items"`
	}](ctx, c, "/api/v1/namespaces/kube-system/pods?labelSelector=component%3Detcd%2Ctier%3Dcontrol-plane")
	var hosts []string
	for _, pod := range pods.Items {
		client, parseErr := url.Parse(pod.Metadata.Annotations["kubeadm.kubernetes.io/etcd.advertise-client-urls"])
		if parseErr == nil && client.Hostname() != "" {
			hosts = append(hosts, client.Hostname())
		}
	}
	return hosts, err
}

// CreateNamespace makes a namespace, unless it exists.
func (c *Client) CreateNamespace(ctx context.Context, name string) error {
	return c.create(ctx, "/api/v1/namespaces", Object{Meta{Name: name}})
}

func (c *Client) create(ctx context.Context, path string, object any) error {
	if err := c.Do(ctx, http.MethodPost, path, object, nil); !IsConflict(err) {
		return err
	}
	return nil
}

func leases(namespace string) string {
	return "/apis/" + LeaseGroup + "/v1/namespaces/" + namespace + "/leases"
}

func leasePath(m Meta) string { return leases(m.Namespace) + "/" + url.PathEscape(m.Name) }

// Lease reads a Lease.
func (c *Client) Lease(ctx context.Context, namespace, name string) (Lease, error) {
	return get[Lease](ctx, c, leasePath(Meta{Namespace: namespace, Name: name}))
}

// SwapLease writes a Lease if nobody has since it was read, or creates one that
// was not read. Otherwise it fails with a conflict.
func (c *Client) SwapLease(ctx context.Context, lease Lease) error {
	return c.swapLease(ctx, lease, nil)
}

// SaveLease is [Client.SwapLease], and returns the Lease as it was stored.
func (c *Client) SaveLease(ctx context.Context, lease Lease) (saved Lease, err error) {
	err = c.swapLease(ctx, lease, &saved)
	return saved, err
}

func (c *Client) swapLease(ctx context.Context, lease Lease, out any) error {
	if lease.Metadata.ResourceVersion == "" {
		return c.Do(ctx, http.MethodPost, leases(lease.Metadata.Namespace), lease, out)
	}
	return c.Do(ctx, http.MethodPut, leasePath(lease.Metadata), lease, out)
}

// DeleteLease deletes a Lease if nobody has written it since it was read.
func (c *Client) DeleteLease(ctx context.Context, lease Lease) error {
	options := struct {
		Preconditions Meta `json:"preconditions"`
	}{Meta{ResourceVersion: lease.Metadata.ResourceVersion}}
	return c.Do(ctx, http.MethodDelete, leasePath(lease.Metadata), options, nil)
}
