//go:build linux

// Package sshtest gives tests SSH servers on the loopback address. Each runs real
// shell scripts, in a folder that stands in for a machine.
package sshtest

import (
	"bytes"
	"errors"
	"io"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// Server is one host.
type Server struct {
	Machine
	Port int
	// Booting makes it hang up on every connection.
	Booting atomic.Bool
	// Attempts counts connections, and Logins those that got in.
	Attempts, Logins atomic.Int32

	mu       sync.Mutex
	hostKeys []ssh.Signer
	user     string
	key      ssh.PublicKey
	behind   map[string]*Server
	conns    []net.Conn
	commands []string
	input    bytes.Buffer
}

// Start returns a host that lets user in with key, or with a certificate that key has signed.
func Start(t *testing.T, user string, key ssh.PublicKey) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{
		Machine: newMachine(t), Port: listener.Addr().(*net.TCPAddr).Port,
		hostKeys: []ssh.Signer{NewKey(t, ssh.KeyAlgoED25519)}, user: user, key: key, behind: map[string]*Server{},
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			s.locked(func() { s.conns = append(s.conns, conn) })
			serving.Go(func() { s.serve(conn) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		s.Booting.Store(true)
		s.Drop()
		serving.Wait()
	})
	return s
}

func (s *Server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// Address is host:port.
func (s *Server) Address() string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(s.Port)) }

// SetHostKeys replaces the keys that it shows.
func (s *Server) SetHostKeys(keys ...ssh.Signer) { s.locked(func() { s.hostKeys = keys }) }

// KnownAs returns the line of known_hosts for its first key.
func (s *Server) KnownAs(address string) (line string) {
	s.locked(func() { line = knownhosts.Line([]string{address}, s.hostKeys[0].PublicKey()) + "\n" })
	return line
}

// Forward makes it a bastion that leads to another server under a host:port. It forwards nowhere else.
func (s *Server) Forward(address string, to *Server) { s.locked(func() { s.behind[address] = to }) }

// Commands returns every command line so far.
func (s *Server) Commands() (commands []string) {
	s.locked(func() { commands = append(commands, s.commands...) })
	return commands
}

// Input returns all that commands have been sent, once they have ended.
func (s *Server) Input() (input string) {
	s.locked(func() { input = s.input.String() })
	return input
}

// Drop cuts every connection.
func (s *Server) Drop() {
	s.locked(func() {
		for _, conn := range s.conns {
			_ = conn.Close()
		}
		s.conns = nil
	})
}

func (s *Server) config() *ssh.ServerConfig {
	isOurs := func(key ssh.PublicKey) bool { return bytes.Equal(key.Marshal(), s.key.Marshal()) }
	// sshd's MaxAuthTries counts keys that are merely shown.
	tries := 6
	checker := ssh.CertChecker{
		IsUserAuthority: isOurs,
		UserKeyFallback: func(conn ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			if tries--; tries < 0 || conn.User() != s.user || !isOurs(key) {
				return nil, errors.New("not authorised")
			}
			return nil, nil
		},
	}
	config := &ssh.ServerConfig{PublicKeyCallback: checker.Authenticate}
	s.locked(func() {
		for _, key := range s.hostKeys {
			config.AddHostKey(key)
		}
	})
	return config
}

func (s *Server) serve(transport net.Conn) {
	defer transport.Close()
	if s.Attempts.Add(1); s.Booting.Load() {
		return
	}
	_, channels, requests, err := ssh.NewServerConn(transport, s.config())
	if err != nil {
		return
	}
	s.Logins.Add(1)
	go ssh.DiscardRequests(requests)
	var open sync.WaitGroup
	for request := range channels {
		if request.ChannelType() == "session" {
			open.Go(func() { s.session(request) })
		} else {
			open.Go(func() { s.forward(request) })
		}
	}
	open.Wait()
}

func (s *Server) session(request ssh.NewChannel) {
	channel, requests, err := request.Accept()
	if err != nil {
		return
	}
	defer channel.Close()
	for r := range requests {
		var exec struct{ Command string }
		ok := r.Type == "exec" && ssh.Unmarshal(r.Payload, &exec) == nil
		if _ = r.Reply(ok, nil); ok {
			s.locked(func() { s.commands = append(s.commands, exec.Command) })
			var input bytes.Buffer
			status := s.run(exec.Command, io.TeeReader(channel, &input), channel, channel.Stderr())
			s.locked(func() { s.input.Write(input.Bytes()) })
			_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(status)}))
			return
		}
	}
}

func (s *Server) forward(request ssh.NewChannel) {
	var want struct {
		Host     string
		Port     uint32
		From     string
		FromPort uint32
	}
	_ = ssh.Unmarshal(request.ExtraData(), &want)
	var to *Server
	s.locked(func() { to = s.behind[net.JoinHostPort(want.Host, strconv.Itoa(int(want.Port)))] })
	if to == nil {
		_ = request.Reject(ssh.Prohibited, "open failed")
		return
	}
	conn, err := net.Dial("tcp", to.Address())
	if err != nil {
		_ = request.Reject(ssh.ConnectionFailed, "Connection refused")
		return
	}
	defer conn.Close()
	channel, requests, err := request.Accept()
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	go func() {
		_, _ = io.Copy(channel, conn)
		_ = channel.Close()
	}()
	_, _ = io.Copy(conn, channel)
}
