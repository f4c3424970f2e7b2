//go:build linux

package lab

import (
	"context"
	"os"
)

// EtcdServer returns the etcd program, for a machine that runs it outside Kubernetes.
func (l *Lab) EtcdServer(ctx context.Context) (File, error) {
	return program(l.cache.Etcd(ctx, l.image.parts.Kubernetes))
}

// Etcdutl returns the program that restores etcd's snapshots.
func (l *Lab) Etcdutl(ctx context.Context) (File, error) { return program(l.cache.Etcdutl(ctx)) }

func program(path string, err error) (File, error) {
	if err != nil {
		return File{}, err
	}
	data, err := os.ReadFile(path)
	return File{Data: data, Mode: 0o755}, err
}
