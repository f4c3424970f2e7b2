//go:build linux

package lab

import (
	"context"
	"net"
)

// DialAsOperator connects to an IP address in the lab, from the bridge.
func (l *Lab) DialAsOperator(ctx context.Context, network, address string) (net.Conn, error) {
	return l.network.Dial(ctx, network, address)
}
