package sshconn

import (
	"context"
	"fmt"
	"net"
	"strings"
	"time"
)

// TunnelLimit bounds [Conn.Tunnel].
const TunnelLimit = 3 * wayLimit

const wayLimit = 4 * time.Second

// Tunnel connects to an address from the host. If that fails, as when its sshd forwards nothing,
// it tries from the bastion and then from this machine. Whoever carries the connection can read it.
func (c *Conn) Tunnel(ctx context.Context, network, address string) (net.Conn, error) {
	type way struct {
		from string
		dial func(ctx context.Context, network, address string) (net.Conn, error)
	}
	ways := []way{{"the host", c.client.DialContext}}
	if c.bastion != nil {
		ways = append(ways, way{"the bastion", c.bastion.DialContext})
	}
	var failures []string
	for _, w := range append(ways, way{"here", new(net.Dialer).DialContext}) {
		ctx, cancel := context.WithTimeout(ctx, wayLimit)
		conn, err := w.dial(ctx, network, address)
		if cancel(); err == nil {
			return conn, nil
		}
		failures = append(failures, fmt.Sprintf("from %s: %s", w.from, reason(err)))
	}
	return nil, &Fault{Reason: Unreachable, Cause: strings.Join(failures, "; ")}
}
