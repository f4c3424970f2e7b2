package sshconn

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kevinburke/ssh_config"
)

const (
	// none turns a setting off, in ssh_config and in [Options.ConfigPath].
	none     = "none"
	maxJumps = 8
)

// config is the user's SSH configuration.
type config struct {
	options Options
	path    string
	file    *ssh_config.Config
}

// route is all that is needed to log in to one host.
type route struct {
	host, port, user string
	// At most one of these is set.
	via          *route
	proxyCommand string

	keyFiles, certificates []string
	// keyRequired is set if keyFiles is the target's own key, and keysOnly if the agent's other keys are not offered.
	keyRequired, keysOnly bool
	agentSocket           string

	// knownAs is the host:port in known_hosts.
	knownAs string
	// New keys go to the first of userKnownHosts.
	userKnownHosts, globalKnownHosts []string
	acceptNew, hashKnownHosts        bool
}

func (r *route) address() string { return net.JoinHostPort(r.host, r.port) }

func (r *route) String() string {
	text := r.user + "@" + r.address()
	if r.via != nil {
		text += " via " + r.via.String()
	}
	return text
}

func readConfig(o Options) (*config, error) {
	c := &config{options: o, path: cmp.Or(o.ConfigPath, filepath.Join(o.Home, ".ssh", "config")), file: &ssh_config.Config{}}
	if o.ConfigPath == none {
		return c, nil
	}
	text, err := os.ReadFile(c.path)
	if errors.Is(err, fs.ErrNotExist) && o.ConfigPath == "" {
		return c, nil
	} else if err != nil {
		return nil, err
	}
	if c.file, err = ssh_config.DecodeBytes(text); err != nil {
		return nil, fmt.Errorf("%s: %w", c.path, err)
	}
	return c, nil
}

// resolve lays a target over its configuration. before, if set, is the jump that leads to it.
func (c *config) resolve(t Target, before *route, jumps int) (r *route, err error) {
	if jumps > maxJumps {
		return nil, faultf(misconfigured, "give the bastion `ProxyJump none` in "+c.path, "the ProxyJump of %s goes round in a circle", t.Address)
	}
	get := func(key string) string {
		value, _ := c.file.Get(t.Address, key) // fails only for a node that the parser does not make
		return value
	}
	r = &route{
		host:           strings.ToLower(strings.ReplaceAll(cmp.Or(get("HostName"), "%h"), "%h", t.Address)),
		port:           cmp.Or(get("Port"), "22"),
		user:           cmp.Or(t.User, get("User"), localUser()),
		via:            before,
		keysOnly:       strings.EqualFold(get("IdentitiesOnly"), "yes"),
		hashKnownHosts: strings.EqualFold(get("HashKnownHosts"), "yes"),
	}
	if t.Port != 0 {
		r.port = strconv.Itoa(t.Port)
	} else if number, err := strconv.ParseUint(r.port, 10, 16); err != nil || number == 0 {
		return nil, faultf(misconfigured, "correct it in "+c.path, "the Port of %s is %q", t.Address, r.port)
	}
	tokens := strings.NewReplacer("%%", "%", "%h", r.host, "%p", r.port, "%r", r.user, "%n", t.Address, "%u", localUser(), "%d", c.options.Home)
	paths := func(values ...string) (paths []string) {
		for _, value := range values {
			if value != none {
				paths = append(paths, ExpandHome(tokens.Replace(value), c.options.Home))
			}
		}
		return paths
	}

	keyFiles, _ := c.file.GetAll(t.Address, "IdentityFile")
	certificates, _ := c.file.GetAll(t.Address, "CertificateFile")
	r.keyFiles, r.certificates = paths(keyFiles...), paths(certificates...)
	if t.Key != "" {
		r.keyFiles, r.keyRequired, r.keysOnly = []string{t.Key}, true, true
	} else if len(keyFiles) == 0 {
		r.keyFiles = paths("~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa")
	}
	switch socket := get("IdentityAgent"); socket {
	case none:
	case "", "SSH_AUTH_SOCK":
		r.agentSocket = c.options.AgentSocket
	default:
		r.agentSocket = paths(os.ExpandEnv(socket))[0]
	}

	if r.knownAs = r.address(); get("HostKeyAlias") != "" {
		r.knownAs = net.JoinHostPort(get("HostKeyAlias"), "22")
	}
	r.userKnownHosts = paths(strings.Fields(cmp.Or(get("UserKnownHostsFile"), "~/.ssh/known_hosts ~/.ssh/known_hosts2"))...)
	r.globalKnownHosts = paths(strings.Fields(cmp.Or(get("GlobalKnownHostsFile"), "/etc/ssh/ssh_known_hosts"))...)
	switch strings.ToLower(get("StrictHostKeyChecking")) {
	case "accept-new", "no", "off":
		r.acceptNew = true
	}

	switch jump, command := cmp.Or(get("ProxyJump"), none), cmp.Or(get("ProxyCommand"), none); {
	case before != nil || t.Direct:
	case t.Bastion != nil:
		r.via, err = c.resolve(*t.Bastion, nil, jumps+1)
	case jump != none:
		r.via, err = c.resolveJumps(tokens.Replace(jump), jumps)
	case command != none:
		r.proxyCommand = tokens.Replace(command)
	}
	return r, err
}

// resolveJumps returns the last host of a ProxyJump, reached through those before it.
func (c *config) resolveJumps(list string, jumps int) (last *route, err error) {
	for hop := range strings.SplitSeq(list, ",") {
		parsed, err := url.Parse("ssh://" + strings.TrimPrefix(strings.TrimSpace(hop), "ssh://"))
		if err != nil || parsed.Hostname() == "" {
			return nil, faultf(misconfigured, "write [user@]host[:port] in "+c.path, "the ProxyJump %q names no host", hop)
		}
		port, _ := strconv.Atoi(parsed.Port()) // 0 if there is none
		if last, err = c.resolve(Target{Address: parsed.Hostname(), User: parsed.User.Username(), Port: port}, last, jumps+1); err != nil {
			return nil, err
		}
	}
	return last, nil
}

// ExpandHome puts home in the place of a path's leading ~.
func ExpandHome(path, home string) string {
	if rest, found := strings.CutPrefix(filepath.ToSlash(path), "~/"); found {
		return filepath.Join(home, rest)
	}
	return path
}

func localUser() string {
	current, err := user.Current()
	if err != nil {
		return os.Getenv("USER")
	}
	// Windows puts the domain first.
	return current.Username[strings.LastIndex(current.Username, `\`)+1:]
}
