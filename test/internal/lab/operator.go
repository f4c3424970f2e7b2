//go:build linux

package lab

import (
	"context"
	"net"
	"os/exec"
)

// StartAsOperator starts one of the host's programs on the lab's network, at the
// bridge's address. It sees the host's files, and reaches nothing but the lab.
func (l *Lab) StartAsOperator(cmd *exec.Cmd) error { return l.network.Do(cmd.Start) }

// DialAsOperator connects to an IP address in the lab, from the bridge.
func (l *Lab) DialAsOperator(ctx context.Context, network, address string) (net.Conn, error) {
	return l.network.Dial(ctx, network, address)
}
