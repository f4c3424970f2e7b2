//go:build linux

package lab

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"path/filepath"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/joinery/joinery/test/internal/sandbox"
)

// SeedDir holds what cloud-init reads, as user-data and meta-data.
const SeedDir = "/var/lib/cloud/seed/nocloud"

// MachineSpec describes a new machine.
type MachineSpec struct {
	// Name identifies the machine in the lab and its logs.
	Name string
	// Hostname defaults to Name. Two machines may share one.
	Hostname string
	// Address is of either family. DualStack adds an IPv4 address's counterpart in IPv6.
	Address   netip.Addr
	DualStack bool
	// Userdata reaches cloud-init unchanged.
	Userdata []byte
	// InstanceID defaults to a random one.
	InstanceID string
	// CloneOf, which must be switched off, has the disk that this one starts as a copy of.
	CloneOf *Machine
	// Files are put on the disk, by absolute path.
	Files map[string]File
	// Volumes gives directories a filesystem of their own, of so many bytes. See [Machine.Fill].
	Volumes map[string]int64
}

// File is a file to put on a machine's disk. Its mode defaults to 0644.
type File struct {
	Data []byte
	Mode fs.FileMode
}

// Machine is a disk, an address and a console, which may be switched on or off.
type Machine struct {
	Name     string
	Hostname string
	Address  netip.Addr
	Console  *Console
	// Firewall filters in the machine's own network namespace, on every boot.
	Firewall *Firewall

	lab         *Lab
	dualStack   bool
	dir, logDir string
	disk        *sandbox.Disk
	volumes     map[string]int64
	clients     clients

	mu   sync.RWMutex
	boot *boot // nil while the machine is off
}

// Create makes a machine, switched off.
func (l *Lab) Create(spec MachineSpec) (*Machine, error) {
	m := &Machine{
		Name: spec.Name, Hostname: cmp.Or(spec.Hostname, spec.Name), Address: spec.Address,
		Firewall: &Firewall{family: "inet"},
		lab:      l, dir: machineDir(l.runDir, spec.Name), volumes: spec.Volumes, dualStack: spec.DualStack,
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.admit(m); err != nil {
		return nil, err
	}
	l.created[m.Name]++
	m.logDir = filepath.Join(l.logDir, m.Name)
	if n := l.created[m.Name]; n > 1 {
		m.logDir += fmt.Sprint(".", n)
	}

	var err error
	if m.Console, err = openConsole(m.logDir); err != nil {
		return nil, err
	}
	if m.disk, err = l.image.newDisk(m.dir, spec.CloneOf); err != nil {
		return nil, errors.Join(err, m.Console.close())
	}
	if err := m.provision(spec); err != nil {
		return nil, errors.Join(err, m.Console.close(), m.disk.Destroy())
	}
	l.machines[m.Name] = m
	return m, nil
}

func machineDir(runDir, name string) string { return filepath.Join(runDir, "machines", name) }

func (l *Lab) admit(m *Machine) error {
	if m.Name == "" || strings.ContainsAny(m.Name, "/.,: ") {
		return fmt.Errorf("%q cannot name a machine", m.Name)
	}
	if !subnet.Contains(m.Address) && !subnetIPv6.Contains(m.Address) || hostPart(m.Address) <= hostPart(balancerAddress) {
		return fmt.Errorf("%s: %s is not a machine's address in %s or %s", m.Name, m.Address, subnet, subnetIPv6)
	}
	for _, other := range l.machines {
		if other.Name == m.Name || hostPart(other.Address) == hostPart(m.Address) {
			return fmt.Errorf("%s at %s clashes with %s at %s; destroy that first", m.Name, m.Address, other.Name, other.Address)
		}
	}
	return nil
}

// podNetwork lets a Node become Ready. It routes nothing between machines.
const podNetwork = `{
  "cniVersion": "1.0.0",
  "name": "lab",
  "plugins": [{
    "type": "bridge",
    "isDefaultGateway": true,
    "ipam": {"type": "host-local", "subnet": "10.244.%d.0/24"}
  }]
}
`

func (m *Machine) provision(spec MachineSpec) error {
	var errs []error
	for path, size := range spec.Volumes {
		errs = append(errs, m.disk.AddVolume(path, size))
	}
	errs = append(errs,
		m.WriteFile("/etc/machine-id", fmt.Appendf(nil, "%x\n", [16]byte(uuid.New())), 0o444),
		m.WriteFile("/etc/resolv.conf", fmt.Appendf(nil, "nameserver %s\n", gateway(m.Address)), 0o644),
		m.WriteFile(SeedDir+"/user-data", spec.Userdata, 0o600),
		m.SetInstanceID(cmp.Or(spec.InstanceID, "i-"+strings.ToLower(rand.Text()))),
	)
	if !m.lab.image.stock {
		errs = append(errs, m.WriteFile("/etc/cni/net.d/10-lab.conflist", fmt.Appendf(nil, podNetwork, hostPart(m.Address)), 0o644))
	}
	for path, file := range spec.Files {
		errs = append(errs, m.WriteFile(path, file.Data, cmp.Or(file.Mode, 0o644)))
	}
	return errors.Join(errs...)
}

// SetInstanceID sets the ID that cloud-init finds at the next boot. Given a new
// one, it treats the machine as new and applies the userdata again.
func (m *Machine) SetInstanceID(id string) error {
	return m.WriteFile(SeedDir+"/meta-data", fmt.Appendf(nil, "instance-id: %q\nlocal-hostname: %q\n", id, m.Hostname), 0o600)
}

// Destroy kills the machine and deletes its disk, which frees its name and its
// address. Its logs are kept with the lab's.
func (m *Machine) Destroy() error { return m.destroy(true) }

func (m *Machine) destroy(saveLogs bool) error {
	if m.destroyed() {
		return nil
	}
	err := m.Kill()
	if saveLogs {
		err = errors.Join(err, m.saveLogs())
	}
	m.lab.mu.Lock()
	delete(m.lab.machines, m.Name)
	m.lab.mu.Unlock()
	return errors.Join(err, m.Console.close(), m.disk.Destroy())
}

func (m *Machine) destroyed() bool {
	m.lab.mu.Lock()
	defer m.lab.mu.Unlock()
	return m.lab.machines[m.Name] != m
}
