package sshconn

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strings"

	"golang.org/x/crypto/ssh"
)

// handshake closes the transport unless it succeeds.
func handshake(ctx context.Context, transport net.Conn, r *route, check *keyCheck, offer *offer) (*ssh.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeLimit)
	defer cancel()
	// A connection through a bastion has no deadlines.
	stop := context.AfterFunc(ctx, func() { _ = transport.Close() })
	watched := &watchedConn{Conn: transport}
	conn, channels, requests, err := ssh.NewClientConn(watched, r.address(), &ssh.ClientConfig{
		User:              r.user,
		Auth:              []ssh.AuthMethod{ssh.PublicKeys(offer.signers...)},
		HostKeyCallback:   check.verify,
		HostKeyAlgorithms: check.algorithms,
	})
	if !stop() {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	client := ssh.NewClient(conn, channels, requests)
	go watched.keepAlive(client)
	return client, nil
}

// isRefusal reads the text, since the library has no type for a login that was turned down.
func isRefusal(err error) bool {
	text := strings.ToLower(err.Error())
	return strings.Contains(text, "unable to authenticate") || strings.Contains(text, "too many authentication failures")
}

func explainHandshake(r *route, offer *offer, transport net.Conn, err error) error {
	if isRefusal(err) {
		return offer.refused(r)
	}
	if strings.Contains(err.Error(), "agent: ") {
		return faultf(misconfigured, "unlock the agent, or allow the key's use when it asks", "ssh-agent did not sign the login to %s (%s)", r.address(), reason(err))
	}
	if _, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		return faultf(misconfigured, "allow a current algorithm in its sshd_config", "%s: %v", r.address(), err)
	}
	if proxy, ok := transport.(*proxyConn); ok && proxy.complaint() != "" {
		return unreachable(r, "the ProxyCommand says: "+proxy.complaint())
	}
	return unreachable(r, reason(err))
}

func unreachable(r *route, why string) error {
	return faultf(Unreachable, "check that it is on, and its address, port and firewall", "cannot reach %s (%s)", r.address(), why)
}

// reason is the part of a network error that tells the user something.
func reason(err error) string {
	if refusal, ok := errors.AsType[*ssh.OpenChannelError](err); ok && refusal.Reason == ssh.Prohibited {
		return "its sshd does not forward connections"
	} else if ok {
		return strings.ToLower(refusal.Message)
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return dns.Err
	}
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		return call.Err.Error()
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		return "no answer"
	case errors.Is(err, io.EOF):
		return "it closed the connection"
	}
	return strings.TrimPrefix(err.Error(), "ssh: handshake failed: ")
}
