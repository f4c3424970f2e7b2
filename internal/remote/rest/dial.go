package rest

import (
	"context"
	"net"
)

// DialWith makes the Client's connections with dial, such as through a tunnel. A server's
// certificate must still have the name in the URL. Call it before the first request.
func (c *Client) DialWith(dial func(ctx context.Context, network, address string) (net.Conn, error)) {
	c.transport.DialContext = dial
}
