package system_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/joinery/joinery/runner/internal/machine/system"
	"github.com/joinery/joinery/runner/internal/machine/system/systemtest"
)

func TestKernel(t *testing.T) {
	const route = "00000000000000000000000000000000 00 00000000000000000000000000000000 00 fe800000000000000000000000000001 00000400 00000001 00000000 00450003 "
	m := systemtest.New(t, map[string]string{
		"/proc/filesystems":                         "nodev\toverlay\n",
		"/proc/sys/net/ipv4/ip_forward":             "0\n",
		"/proc/sys/net/ipv6/conf/all/forwarding":    "0\n",
		"/proc/sys/net/ipv6/conf/eth0.5/accept_ra":  "1\n",
		"/proc/sys/net/ipv6/conf/managed/accept_ra": "0\n",
		"/proc/net/ipv6_route":                      route + "eth0.5\n" + route + "managed\n",
	})
	k := system.Kernel{System: m.System, IPv4: true, IPv6: true}

	m.Programs = func(string) (string, error) { return "", errors.New("not found") }
	want := []string{"the module br_netfilter", "net.bridge.bridge-nf-call-iptables=1", "net.bridge.bridge-nf-call-ip6tables=1"}
	if unloaded := k.LoadModules(t.Context()); k.Prepare(t.Context()) != nil || !slices.Equal(k.Missing(), want) || !slices.Equal(unloaded, []string{"br_netfilter"}) {
		t.Errorf("without the module: %q not loaded, %q missing", unloaded, k.Missing())
	}

	m.Programs = func(string) (string, error) {
		m.Put("/proc/sys/net/bridge/bridge-nf-call-iptables", "0\n")
		m.Put("/proc/sys/net/bridge/bridge-nf-call-ip6tables", "0\n")
		return "", nil
	}
	k.LoadModules(t.Context())
	if err := k.Prepare(t.Context()); err != nil || len(k.Missing()) > 0 || m.Did("overlay") {
		t.Errorf("got %v with %q missing after %q", err, k.Missing(), m.Ran)
	}
	if got, want := m.Read("/etc/sysctl.d/99-zz-joinery.conf"), system.Header+`net/ipv6/conf/eth0.5/accept_ra = 2
net/ipv4/ip_forward = 1
net/bridge/bridge-nf-call-iptables = 1
net/ipv6/conf/all/forwarding = 1
net/bridge/bridge-nf-call-ip6tables = 1
`; got != want || !strings.HasSuffix(m.Read("/etc/modules-load.d/joinery.conf"), "\noverlay\nbr_netfilter\n") {
		t.Errorf("for the next boot:\n%s", got)
	}
}

func TestSwapIsTurnedOffForGoodFirst(t *testing.T) {
	const header, kept = "Filename Type Size Used Priority\n", "UUID=1 /swap ext4 defaults 0 1\n#/old none swap sw 0 0\n"
	m := systemtest.New(t, map[string]string{
		"/proc/swaps": header + "/swap.img file 1 0 -2\n", "/etc/fstab": kept + "/swap.img\tnone\tswap\tsw\t0\t0",
		"/etc/systemd/system/own.swap": "[Swap]\n",
	})
	m.Programs = func(line string) (string, error) {
		if strings.HasPrefix(line, "swapoff") {
			return "", errors.New("killed")
		}
		return "dev-zram0.swap loaded active active Compressed\nown.swap loaded active active\n", nil
	}
	for range 2 {
		if err := m.DisableSwap(t.Context()); err == nil || !m.SwapIsOn() {
			t.Fatal("a failed swapoff went unnoticed")
		}
	}
	if got := m.Read("/etc/fstab"); got != kept+"# Turned off by Joinery: /swap.img\tnone\tswap\tsw\t0\t0" {
		t.Errorf("fstab is\n%s", got)
	}
	if m.Put("/proc/swaps", header); m.SwapIsOn() || !m.Did("mask -- dev-zram0.swap") || !m.Did("disable -- own.swap") {
		t.Errorf("ran %q", m.Ran)
	}
}

func TestRelaxSELinux(t *testing.T) {
	for before, after := range map[string]string{"enforcing": "permissive", "disabled": "disabled"} {
		const rest = "# SELINUX= can take three values\nSELINUXTYPE=targeted\n"
		m := systemtest.New(t, map[string]string{"/etc/selinux/config": rest + "SELINUX=" + before + "\n"})
		if before == "enforcing" {
			m.Put("/sys/fs/selinux/enforce", "1")
		}
		err := m.RelaxSELinux(t.Context())
		if got := m.Read("/etc/selinux/config"); err != nil || got != rest+"SELINUX="+after+"\n" || m.Did("setenforce 0") != (before == "enforcing") {
			t.Errorf("%s: got %v, %q after %q", before, err, got, m.Ran)
		}
	}
}

func TestFirewalldIsOn(t *testing.T) {
	m := systemtest.New(t, map[string]string{"/usr/bin/firewalld": ""})
	for state, want := range map[string]bool{"enabled inactive": true, "disabled active": true, "masked inactive": false} {
		m.Programs = func(string) (string, error) {
			return "UnitFileState=" + strings.Replace(state, " ", "\nActiveState=", 1) + "\n", nil
		}
		if on, err := m.FirewalldIsOn(t.Context()); on != want || err != nil {
			t.Errorf("%s: got %t, %v", state, on, err)
		}
	}
}

func TestOnlyTheBundleShowsTrust(t *testing.T) {
	const known, other = "-----BEGIN CERTIFICATE-----\nAAAA\nBBBB\n-----END CERTIFICATE-----\n", "-----BEGIN CERTIFICATE-----\nCCCC\n-----END CERTIFICATE-----\n"
	m := systemtest.New(t, map[string]string{"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem": "# One\n" + strings.Replace(known, "A\nB", "AB", 1)})
	if err := m.Trust(t.Context(), []string{other}); err == nil {
		t.Error("trusted without a program to do it")
	}
	m.Put("/usr/bin/update-ca-trust", "")
	m.Put("/etc/pki/ca-trust/source/anchors/README", "")
	if err := m.Trust(t.Context(), []string{other}); err != nil || !m.Did("update-ca-trust") || len(m.Glob("/etc/pki/ca-trust/source/anchors/joinery-*.crt")) != 1 {
		t.Errorf("got %v after %q", err, m.Ran)
	}
	if got := m.Untrusted([]string{known, other}); !slices.Equal(got, []string{other}) {
		t.Errorf("untrusted: %q", got)
	}
}
