package kube

import (
	"context"
	"net/http"
	"net/url"
)

const (
	// LeaseGroup is the API group of Leases.
	LeaseGroup = "coordination.k8s.io"
	// NodeLeaseNamespace holds the kubelets' heartbeats.
	NodeLeaseNamespace = "kube-node-lease"
)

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
	options := deletion{Preconditions: Meta{ResourceVersion: lease.Metadata.ResourceVersion}}
	return c.Do(ctx, http.MethodDelete, leasePath(lease.Metadata), options, nil)
}
