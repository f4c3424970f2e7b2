package sshconn

import (
	"net"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	pingEvery = 5 * time.Second
	// silentPings is how many may go by without a byte from the host.
	silentPings = 6
)

// watchedConn notices a host that has lost power, which closes nothing.
type watchedConn struct {
	net.Conn
	silent atomic.Int32
}

// Read counts any byte as a sign of life: during an upload the answer to a ping may be far behind.
func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.silent.Store(0)
	}
	return n, err
}

func (c *watchedConn) keepAlive(client ssh.Conn) {
	closed := make(chan error, 1)
	go func() { closed <- client.Wait() }()
	ticker := time.NewTicker(pingEvery)
	defer ticker.Stop()
	for {
		select {
		case <-closed:
			return
		case <-ticker.C:
		}
		if c.silent.Add(1) > silentPings {
			_ = client.Close()
			return
		}
		go func() { _, _, _ = client.SendRequest("keepalive@openssh.com", true, nil) }()
	}
}
