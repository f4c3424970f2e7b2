package sshconn

import (
	"io"
	"net"
	"os"
	"runtime"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

func (k *keyring) agentSigners(socket string) ([]ssh.Signer, error) {
	if socket == "" {
		return nil, nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.agents[socket] == nil {
		conn, err := dialAgent(socket)
		if err != nil {
			return nil, err
		}
		k.agents[socket], k.sockets = agent.NewClient(conn), append(k.sockets, conn)
	}
	return k.agents[socket].Signers()
}

// DefaultAgentSocket is where ssh would look for the agent.
func DefaultAgentSocket() string {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if socket == "" && runtime.GOOS == "windows" {
		return windowsPipes + "openssh-ssh-agent"
	}
	return socket
}

const windowsPipes = `\\.\pipe\`

func dialAgent(socket string) (io.ReadWriteCloser, error) {
	if !strings.HasPrefix(socket, windowsPipes) {
		return net.Dial("unix", socket)
	}
	pipe, err := os.OpenFile(socket, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	return pipe, nil
}
