package rest

import (
	"context"
	"net"
	"time"
)

// Listening reports whether a port, here or on another machine, accepts connections.
func Listening(ctx context.Context, address, port string) bool {
	conn, err := (&net.Dialer{Timeout: 3 * time.Second}).DialContext(ctx, "tcp", net.JoinHostPort(address, port))
	if err != nil {
		return false
	}
	_ = conn.Close()
	return true
}
