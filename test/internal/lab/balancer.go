//go:build linux

package lab

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"text/template"
	"time"

	"github.com/joinery/joinery/test/internal/command"
	"github.com/joinery/joinery/test/internal/sandbox"
)

const (
	haproxyConfig = "/etc/haproxy/lab.cfg"
	hairpinMark   = "hairpin-dropped"
)

var (
	//go:embed haproxy.cfg.tmpl
	haproxyText     string
	haproxyTemplate = template.Must(template.New("haproxy").Parse(haproxyText))
)

// BalancerFlaws are the ways in which real balancers fall short.
type BalancerFlaws struct {
	// TCPChecks counts a backend as healthy once its port is open, instead of asking /readyz.
	TCPChecks bool
	// NoHairpin leaves a connection hanging when it comes from the backend that it is sent to.
	NoHairpin bool
}

// Balancer is haproxy at [Endpoint].
type Balancer struct {
	// Firewall filters in the balancer's network namespace.
	Firewall *Firewall

	ns   *sandbox.Netns
	disk *sandbox.Disk
	log  *os.File

	mu      sync.Mutex
	flaws   BalancerFlaws
	haproxy *exec.Cmd // nil while it is down
}

func (l *Lab) startBalancer() (err error) {
	b := &Balancer{}
	if b.log, err = os.Create(filepath.Join(l.logDir, "haproxy.log")); err != nil {
		return err
	}
	l.undo = append(l.undo, b.log.Close)
	if b.ns, err = l.network.plug(balancerAddress, true); err != nil {
		return err
	}
	l.undo = append(l.undo, b.ns.Close)
	if b.disk, err = sandbox.NewDisk(filepath.Join(l.runDir, "balancer"), l.image.debian); err != nil {
		return err
	}
	l.undo = append(l.undo, b.disk.Destroy, b.Down)
	b.Firewall = &Firewall{family: "inet", ns: b.ns}
	l.Balancer = b
	return b.Up()
}

// Down kills the balancer. Open connections end and new ones are refused.
func (b *Balancer) Down() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stop()
}

func (b *Balancer) stop() error {
	if b.haproxy == nil {
		return nil
	}
	err := command.Kill(b.haproxy)
	b.haproxy = nil
	return err
}

// Up starts the balancer, and returns once it accepts connections.
func (b *Balancer) Up() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.haproxy != nil {
		return nil
	}
	var backends, backendsIPv6 []netip.Addr
	for n := range Backends {
		backends = append(backends, ControlPlaneAddress(n+1))
		backendsIPv6 = append(backendsIPv6, IPv6(ControlPlaneAddress(n+1)))
	}
	var config bytes.Buffer
	err := haproxyTemplate.Execute(&config, struct {
		BalancerFlaws
		Endpoint, EndpointIPv6, HairpinMark string
		Backends, BackendsIPv6              []netip.Addr
	}{b.flaws, Endpoint, EndpointIPv6, hairpinMark, backends, backendsIPv6})
	if err := errors.Join(err, b.disk.Root.WriteFile(haproxyConfig, config.Bytes(), 0o644)); err != nil {
		return err
	}

	cmd := exec.Command("/usr/sbin/haproxy", "-db", "-f", haproxyConfig)
	cmd.Stdout, cmd.Stderr = b.log, b.log
	if err := b.disk.Start(cmd, b.ns); err != nil {
		return err
	}
	b.haproxy = cmd
	return Await(context.Background(), 20*time.Second, func(ctx context.Context) error {
		conn, err := b.ns.Dial(ctx, "tcp", Endpoint)
		if err != nil {
			return fmt.Errorf("haproxy did not start; see %s: %w", b.log.Name(), err)
		}
		return conn.Close()
	})
}

// SetFlaws restarts the balancer with these flaws, which ends its open connections.
func (b *Balancer) SetFlaws(flaws BalancerFlaws) error {
	b.mu.Lock()
	b.flaws = flaws
	err := b.stop()
	b.mu.Unlock()
	return errors.Join(err, b.Up())
}

// HairpinDrops counts the connections that NoHairpin has left hanging.
func (b *Balancer) HairpinDrops() (int, error) {
	log, err := os.ReadFile(b.log.Name())
	return bytes.Count(log, []byte(hairpinMark)), err
}

// ResetAtRandom answers that percentage of clients' data packets with a TCP
// reset, until the rule is removed. The rule's hits are the resets.
func (b *Balancer) ResetAtRandom(percent int) (*Rule, error) {
	match := fmt.Sprintf(`iifname "eth0" tcp dport 6443 tcp flags & psh == psh numgen random mod 100 <= %d`, percent-1)
	return b.Firewall.Add(Input, match, "reject with tcp reset")
}
