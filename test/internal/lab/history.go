//go:build linux

package lab

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

type keyValue struct {
	Value       []byte
	ModRevision int64 `json:"mod_revision,string"`
}

// LeaseHistory returns every version that a Lease has had, oldest first, with
// a zero Lease for a deletion. It watches etcd from its first revision, so it
// misses nothing, but fails once the API server has compacted the history,
// which it first does ten minutes after it starts.
func (l *Lab) LeaseHistory(ctx context.Context, namespace, name string) ([]coordinationv1.Lease, error) {
	key := []byte("/registry/leases/" + namespace + "/" + name)
	var versions []keyValue
	err := l.anyControlPlane(etcdServer, func(m *Machine) (err error) {
		versions, err = m.keyHistory(ctx, key)
		return err
	})
	if err != nil {
		return nil, err
	}
	leases := make([]coordinationv1.Lease, len(versions))
	for i, version := range versions {
		var envelope runtime.Unknown
		if err := envelope.Unmarshal(bytes.TrimPrefix(version.Value, []byte("k8s\x00"))); err != nil {
			return nil, err
		}
		if err := leases[i].Unmarshal(envelope.Raw); err != nil {
			return nil, err
		}
	}
	return leases, nil
}

func (m *Machine) keyHistory(ctx context.Context, key []byte) ([]keyValue, error) {
	type request struct {
		Key  []byte `json:"key"`
		From int    `json:"start_revision,omitempty"`
	}
	var now struct{ Kvs []keyValue }
	if err := m.Etcd(ctx, "/v3/kv/range", request{Key: key}, &now); err != nil {
		return nil, err
	}
	if len(now.Kvs) == 0 {
		return nil, fmt.Errorf("%s: etcd has no key %s", m.Name, key)
	}
	var versions []keyValue
	watch := struct {
		Create request `json:"create_request"`
	}{request{Key: key, From: 1}}
	err := m.request(ctx, etcdServer, http.MethodPost, "/v3/watch", watch, func(stream *json.Decoder) error {
		for len(versions) == 0 || versions[len(versions)-1].ModRevision < now.Kvs[0].ModRevision {
			var batch struct {
				Result struct {
					Canceled bool
					Events   []struct{ Kv keyValue }
				}
			}
			if err := stream.Decode(&batch); err != nil {
				return err
			}
			if batch.Result.Canceled {
				return fmt.Errorf("%s: the history of %s has been compacted", m.Name, key)
			}
			for _, event := range batch.Result.Events {
				versions = append(versions, event.Kv)
			}
		}
		return nil
	})
	return versions, err
}
