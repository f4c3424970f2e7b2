//go:build linux

package lab

import (
	"context"
	"os"
)

// EtcdServer returns the etcd program, for a machine that runs it outside Kubernetes.
func (l *Lab) EtcdServer(ctx context.Context) (File, error) {
	path, err := l.cache.Etcd(ctx)
	if err != nil {
		return File{}, err
	}
	data, err := os.ReadFile(path)
	return File{Data: data, Mode: 0o755}, err
}
