package report

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
)

// Leases is the API, with the role's credentials. It takes no right that a claim on a name does not.
type Leases interface {
	Lease(ctx context.Context, namespace, name string) (kube.Lease, error)
	SaveLease(ctx context.Context, lease kube.Lease) (kube.Lease, error)
	DeleteLease(ctx context.Context, lease kube.Lease) error
	CreateNamespace(ctx context.Context, name string) error
}

// Nodes is the API, with credentials that may change this machine's Node.
type Nodes interface {
	AnnotateNode(ctx context.Context, name, key, value string) error
}

// Store puts a record on the machine's Node, where it needs no token and goes when
// the Node goes. Until there is one, it keeps it in a Lease.
type Store struct {
	Leases Leases
	Nodes  Nodes
	// OwnsNode reports whether a Node of this machine's name can only be its own.
	OwnsNode func() bool

	// These are as last seen, or zero.
	lease, day kube.Lease
	// tidy is true once no Lease of this machine's is left, from this run or an earlier one.
	tidy bool
}

// Write makes one try.
func (s *Store) Write(ctx context.Context, record progress.Record) error {
	record.Sent = time.Now().UTC().Truncate(time.Second)
	name, value := leaseName(record.ID), record.Encode()
	if s.OwnsNode() {
		err := s.Nodes.AnnotateNode(ctx, record.Name, progress.Key, value)
		if err == nil {
			s.removeLease(ctx, name)
			return nil
		}
		if code := rest.Code(err); code == 0 || code >= http.StatusInternalServerError {
			return err
		}
	}
	err := s.writeLease(ctx, name, value, record.Sent)
	if err != nil {
		s.lease, s.day = kube.Lease{}, kube.Lease{}
	}
	return err
}

func (s *Store) writeLease(ctx context.Context, name, value string, now time.Time) (err error) {
	if s.day, err = today(ctx, s.Leases, s.day, now); err != nil {
		return err
	}
	if s.lease.Metadata.Name == "" {
		if s.lease, err = readOrNew(ctx, s.Leases, name); err != nil {
			return err
		}
	}
	s.lease.Metadata.Annotate(progress.Key, value)
	s.lease.Metadata.Owners = []kube.Owner{s.day.AsOwner()}
	s.tidy = false
	s.lease, err = s.Leases.SaveLease(ctx, s.lease)
	return err
}

// removeLease may fail: readers prefer the Node's record, and the Lease goes with its day.
func (s *Store) removeLease(ctx context.Context, name string) {
	if s.tidy {
		return
	}
	lease, err := s.Leases.Lease(ctx, progress.Namespace, name)
	if err == nil {
		err = s.Leases.DeleteLease(ctx, lease)
	}
	s.lease, s.tidy = kube.Lease{}, err == nil || kube.IsNotFound(err)
}

// Withdraw removes the Lease of a machine that leaves.
func (s *Store) Withdraw(ctx context.Context, id string) { s.removeLease(ctx, leaseName(id)) }

func leaseName(id string) string { return "progress-" + strings.ToLower(id) }

func readOrNew(ctx context.Context, leases Leases, name string) (kube.Lease, error) {
	lease, err := leases.Lease(ctx, progress.Namespace, name)
	if kube.IsNotFound(err) {
		return newLease(name), nil
	}
	return lease, err
}

func newLease(name string) kube.Lease {
	return kube.Lease{Metadata: kube.Meta{Namespace: progress.Namespace, Name: name}}
}
