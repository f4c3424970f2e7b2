package sshconn

import (
	"context"
	"crypto/x509"
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// tries is how often a passphrase or a password is asked for.
const tries = 3

// keyring holds the user's keys, so that each passphrase is asked for once.
type keyring struct {
	prompter Prompter
	asking   sync.Mutex

	mu      sync.Mutex
	files   map[string]keyFile
	agents  map[string]agent.Agent
	sockets []io.Closer
}

// keyFile is what can be done with an identity file.
type keyFile struct {
	path string
	// public may be known without signer, and then an agent may have the rest.
	public ssh.PublicKey
	signer ssh.Signer
	// encrypted is the file, as long as its passphrase may yet be asked for.
	encrypted []byte
	// trouble is why there is neither a signer nor a hope of one.
	trouble error
}

func newKeyring(prompter Prompter) *keyring {
	return &keyring{prompter: prompter, files: map[string]keyFile{}, agents: map[string]agent.Agent{}}
}

func (k *keyring) close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, socket := range k.sockets {
		_ = socket.Close()
	}
}

func (k *keyring) file(path string) keyFile {
	k.mu.Lock()
	defer k.mu.Unlock()
	if _, found := k.files[path]; !found {
		k.files[path] = readKeyFile(path)
	}
	return k.files[path]
}

func readKeyFile(path string) keyFile {
	f := keyFile{path: path}
	text, err := os.ReadFile(path)
	if err != nil {
		f.trouble = err
		return f
	}
	if f.signer, err = ssh.ParsePrivateKey(text); err == nil {
		f.public = f.signer.PublicKey()
		return f
	}
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		f.encrypted, f.public = text, locked.PublicKey
	} else {
		f.trouble = errors.New(path + " is not a private key that can be used without ssh-agent")
	}
	if f.public == nil {
		f.public = readPublicKey(strings.TrimSuffix(path, ".pub") + ".pub")
	}
	return f
}

// readPublicKey returns nil if there is none.
func readPublicKey(path string) ssh.PublicKey {
	text, _ := os.ReadFile(path)
	key, _, _, _, _ := ssh.ParseAuthorizedKey(text)
	return key
}

// unlock leaves the file with a signer or with its trouble. It fails only if the user cannot be heard.
func (k *keyring) unlock(ctx context.Context, locked *keyFile) error {
	k.asking.Lock()
	defer k.asking.Unlock()
	f := k.file(locked.path)
	if f.encrypted == nil {
		return nil
	}
	f.trouble = errors.New(f.path + " needs its passphrase: add it to ssh-agent, or give it in a terminal")
	for try, prompt := 0, "Passphrase for "; k.prompter != nil && try < tries; try, prompt = try+1, "That was wrong. Passphrase for " {
		passphrase, err := k.prompter.Secret(ctx, prompt+f.path+": ")
		if err != nil {
			return err
		}
		if passphrase == "" {
			break
		}
		signer, err := ssh.ParsePrivateKeyWithPassphrase(f.encrypted, []byte(passphrase))
		if err == nil {
			f.signer, f.public, f.trouble = signer, signer.PublicKey(), nil
		}
		if !errors.Is(err, x509.IncorrectPasswordError) {
			break
		}
	}
	f.encrypted = nil
	k.mu.Lock()
	defer k.mu.Unlock()
	k.files[f.path] = f
	return nil
}
