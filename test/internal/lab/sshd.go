//go:build linux

package lab

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"

	"golang.org/x/crypto/ssh"
)

// SudoersPath holds the rights of the user that [Machine.AllowSSH] makes.
const SudoersPath = "/etc/sudoers.d/lab"

// These are not where cloud-init looks, so it neither replaces nor removes them.
const (
	hostKeyPath        = "/etc/ssh/lab_host_key"
	authorizedKeysPath = "/etc/ssh/lab_authorized_keys"
)

// AllowSSH gives a machine that is off a user who logs in with key and may use
// sudo, as an installer would. It returns the host's key.
func (m *Machine) AllowSSH(user string, key ssh.PublicKey) (ssh.PublicKey, error) {
	const id = 2000
	var errs []error
	for path, line := range map[string]string{
		"/etc/passwd": fmt.Sprintf("%s:x:%d:%[2]d::/home/%[1]s:/bin/bash\n", user, id),
		"/etc/group":  fmt.Sprintf("%s:x:%d:\n", user, id),
		"/etc/shadow": user + ":*:20000::::::\n",
	} {
		old, err := m.ReadFile(path)
		if err != nil {
			return nil, err
		}
		info, err := m.Stat(path)
		if err != nil {
			return nil, err
		}
		errs = append(errs, m.WriteFile(path, append(old, line...), info.Mode()))
	}
	config := fmt.Sprintf("HostKey %s\nAuthorizedKeysFile %s\nAllowUsers %s\nPasswordAuthentication no\n", hostKeyPath, authorizedKeysPath, user)
	hostKey, err := m.NewHostKey()
	return hostKey, errors.Join(append(errs, err,
		m.MkdirAll("/home/"+user),
		m.WriteFile("/etc/ssh/sshd_config.d/10-lab.conf", []byte(config), 0o644),
		m.WriteFile(authorizedKeysPath, ssh.MarshalAuthorizedKey(key), 0o644),
		m.WriteFile(SudoersPath, []byte(user+" ALL=(ALL) NOPASSWD: ALL\n"), 0o440),
	)...)
}

// NewHostKey replaces the key that sshd shows once it has been started again.
func (m *Machine) NewHostKey() (ssh.PublicKey, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		return nil, err
	}
	if err := m.WriteFile(hostKeyPath, pem.EncodeToMemory(block), 0o600); err != nil {
		return nil, err
	}
	return ssh.NewPublicKey(public)
}
