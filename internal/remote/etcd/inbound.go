package etcd

import (
	"context"
	"net"
)

// CountCallers listens on host's peer port until want different machines have
// connected or ctx ends, and returns how many did.
//
// Members dial a new learner as soon as it is added. That makes them the one true
// test of whether this machine's peer port can be reached, and it has to come
// first: etcd can catch up over outgoing connections alone, and would be promoted
// with a port that nobody can reach.
func CountCallers(ctx context.Context, host string, want int) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, PeerPort))
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()

	callers := map[string]bool{}
	for len(callers) < want && ctx.Err() == nil {
		conn, err := listener.Accept()
		if err != nil {
			break
		}
		if caller, _, _ := net.SplitHostPort(conn.RemoteAddr().String()); caller != host {
			callers[caller] = true
		}
		_ = conn.Close()
	}
	return len(callers), nil
}
